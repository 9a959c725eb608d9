// The twins of loops/untuned.rs.

__global__ void mandelbrot(unsigned* steps, int n) {
    if (X >= n || Y >= n) return;
    float re = 3.0f * X / n - 2.0f, im = 3.0f * Y / n - 1.5f, x = 0, y = 0;
    unsigned count = 0;
    for (; count < 200 && x * x + y * y <= 4.0f; count++) {
        float next = x * x - y * y + re;
        y = 2.0f * x * y + im, x = next;
    }
    steps[Y * n + X] = count;
}
RUN run_mandelbrot(unsigned* steps, int n) { return mandelbrot<<<SQUARE(n)>>>(steps, n), finish(); }

__global__ void advect(const float* u, const float* v, const float* old, float* next, int n) {
    if (X >= n || Y >= n) return;
    float edge = n - 1.5f;
    float y = fminf(fmaxf(Y - 3.0f * v[Y * n + X], 0.0f), edge), x = fminf(fmaxf(X - 3.0f * u[Y * n + X], 0.0f), edge);
    float down = y - truncf(y), right = x - truncf(x);
    int k = int(y) * n + int(x);
    float above = old[k] + right * (old[k + 1] - old[k]), below = old[k + n] + right * (old[k + n + 1] - old[k + n]);
    next[Y * n + X] = above + down * (below - above);
}
RUN run_advect(float* u, float* v, float* old, float* next, int n) { return advect<<<SQUARE(n)>>>(u, v, old, next, n), finish(); }

// A warp for each row.
__global__ void softmax(const double* x, double* y, int n) {
    int i = X / 32;
    if (i >= n) return;
    double greatest = -INFINITY, total = 0;
    for (int j = X % 32; j < n; j += 32) greatest = fmax(greatest, x[i * n + j]);
    for (int distance = 16; distance > 0; distance /= 2) greatest = fmax(greatest, __shfl_xor_sync(~0u, greatest, distance));
    for (int j = X % 32; j < n; j += 32) total += y[i * n + j] = exp(x[i * n + j] - greatest);
    total = warp_sum(total);
    for (int j = X % 32; j < n; j += 32) y[i * n + j] /= total;
}
RUN run_softmax(double* x, double* y, int n) { return softmax<<<LINE(32 * n)>>>(x, y, n), finish(); }

__global__ void fir(const float* taps, const float* x, float* y, int len, int n) {
    if (X >= n) return;
    float sum = 0;
    for (int k = 0; k < len; k++) sum += x[X + k] * taps[k];
    y[X] = sum;
}
RUN run_fir(float* taps, float* x, float* y, int n) { return fir<<<LINE(n)>>>(taps, x, y, 50, n), finish(); }

__global__ void interpolate(const double* knots, const double* values, const double* x, double* y, int count, int n) {
    if (X >= n) return;
    int low = 0, high = count - 1;
    double at = x[X];
    while (high - low > 1) {
        int middle = (low + high) / 2;
        if (knots[middle] <= at) low = middle;
        else high = middle;
    }
    double part = (at - knots[low]) / (knots[high] - knots[low]);
    y[X] = values[low] + part * (values[high] - values[low]);
}
RUN run_interpolate(double* knots, double* values, double* x, double* y, int n) {
    return interpolate<<<LINE(n)>>>(knots, values, x, y, 1000, n), finish();
}
