// The twins of loops/grids.rs.

constexpr int STEPS = 4;

__global__ void average(const double* a, double* b, int n) {
    int i = Y, j = X, k = i * n + j;
    if (i > 0 && j > 0 && i < n - 1 && j < n - 1) b[k] = 0.2 * (a[k] + a[k - 1] + a[k + 1] + a[k + n] + a[k - n]);
}
RUN run_jacobi_2d(double* b, double* a, int n) {
    for (int sweep = 0; sweep < 2 * STEPS; sweep++, std::swap(a, b)) average<<<SQUARE(n)>>>(a, b, n);
    return finish();
}

__global__ void diffuse(const double* a, double* b, int n) {
    int i = X, j = Y, c = i + n * (j + n * (blockIdx.z + 1));
    if (i < 1 || j < 1 || i >= n - 1 || j >= n - 1) return;
    double around = a[c - 1] + a[c + 1] + a[c - n] + a[c + n] + a[c - n * n] + a[c + n * n];
    b[c] = a[c] + 0.125 * (around - 6.0 * a[c]);
}
RUN run_heat_3d(double* b, double* a, int n) {
    dim3 blocks((n + 31) / 32, (n + 7) / 8, n - 2);
    for (int sweep = 0; sweep < 2 * STEPS; sweep++, std::swap(a, b)) diffuse<<<blocks, dim3(32, 8)>>>(a, b, n);
    return finish();
}

__global__ void fdtd_ey(double* ey, const double* hz, int step, int n) {
    int i = Y, j = X, k = i * n + j;
    if (i < n && j < n) ey[k] = i == 0 ? step : ey[k] - 0.5 * (hz[k] - hz[k - n]);
}
__global__ void fdtd_ex(double* ex, const double* hz, int n) {
    int i = Y, j = X, k = i * n + j;
    if (i < n && j > 0 && j < n) ex[k] -= 0.5 * (hz[k] - hz[k - 1]);
}
__global__ void fdtd_hz(const double* ex, const double* ey, double* hz, int n) {
    int i = Y, j = X, k = i * n + j;
    if (i < n - 1 && j < n - 1) hz[k] -= 0.7 * (ex[k + 1] - ex[k] + ey[k + n] - ey[k]);
}
RUN run_fdtd_2d(double* ex, double* ey, double* hz, int n) {
    for (int step = 0; step < STEPS; step++) {
        fdtd_ey<<<SQUARE(n)>>>(ey, hz, step, n);
        fdtd_ex<<<SQUARE(n)>>>(ex, hz, n);
        fdtd_hz<<<SQUARE(n)>>>(ex, ey, hz, n);
    }
    return finish();
}

__global__ void solve_columns(const double* u, double* p, double* v, int n) {
    if (X >= n) return;
    double factor = 0, value = 0;
    for (int k = X; k < n * n; k += n) {
        p[k] = factor = 1.0 / (3.0 - factor);
        v[k] = value = (u[k] + value) * factor;
    }
    for (int k = (n - 2) * n + X; k >= 0; k -= n) v[k] = value = v[k] + p[k] * value;
}

// The rows are transposed, so that they too are solved in coalesced steps.
RUN run_adi(double* p, double* v, double* u, int n) {
    for (int axis = 0; axis < 2; axis++) {
        solve_columns<<<(n + 31) / 32, 32>>>(u, p, v, n);
        launch_transpose(v, u, n);
    }
    return finish();
}

__global__ void blur(const unsigned char* image, unsigned char* blurred, int n) {
    const unsigned WEIGHTS[3] = {1, 2, 1};
    int i = Y, j = X;
    if (i < 1 || j < 1 || i >= n - 1 || j >= n - 1) return;
    unsigned sum = 8;
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) sum += WEIGHTS[y] * WEIGHTS[x] * image[(i + y - 1) * n + j + x - 1];
    }
    blurred[i * n + j] = sum / 16;
}
RUN run_blur(unsigned char* image, unsigned char* blurred, int n) { return blur<<<SQUARE(n)>>>(image, blurred, n), finish(); }


__global__ void life(const unsigned char* cells, unsigned char* next, unsigned n) {
    if (X >= n || Y >= n) return;
    int alive = 0;
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) alive += cells[(Y + n + y - 1) % n * n + (X + n + x - 1) % n] & 1;
    }
    next[Y * n + X] = alive == 3 || (alive == 4 && cells[Y * n + X] & 1);
}
RUN run_life(unsigned char* cells, unsigned char* next, int n) { return life<<<SQUARE(n)>>>(cells, next, n), finish(); }
