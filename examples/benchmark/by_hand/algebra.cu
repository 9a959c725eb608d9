// The twins of loops/algebra.rs.

__global__ void transpose(const double* a, double* b, int n) {
    __shared__ double tile[32][33];
    int top = 32 * blockIdx.y, left = 32 * blockIdx.x, x = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += 8) {
        if (top + y < n && left + x < n) tile[y][x] = a[(top + y) * n + left + x];
    }
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8) {
        if (left + y < n && top + x < n) b[(left + y) * n + top + x] = tile[x][y];
    }
}
static void launch_transpose(double* a, double* b, int n) { transpose<<<dim3((n + 31) / 32, (n + 31) / 32), dim3(32, 8)>>>(a, b, n); }
RUN run_transpose(double* a, double* b, int n) { return launch_transpose(a, b, n), finish(); }

// A warp for each row.
__global__ void matvec(const double* a, const double* x, double* y, int n) {
    int i = X / 32;
    if (i >= n) return;
    double sum = 0;
    for (int j = X % 32; j < n; j += 32) sum += a[i * n + j] * x[j];
    sum = warp_sum(sum);
    if (X % 32 == 0) y[i] = sum;
}
RUN run_matvec(double* a, double* x, double* y, int n) { return matvec<<<LINE(32 * n)>>>(a, x, y, n), finish(); }

__global__ void csr(const unsigned* starts, const unsigned* columns, const double* values, const double* x, double* y, int rows) {
    if (X >= rows) return;
    double sum = 0;
    for (unsigned k = starts[X]; k < starts[X + 1]; k++) sum += values[k] * x[columns[k]];
    y[X] = sum;
}
RUN run_csr(unsigned* starts, unsigned* columns, double* values, double* x, double* y, int n) {
    return csr<<<LINE(n * n * n)>>>(starts, columns, values, x, y, n * n * n), finish();
}

// A block for each 128 by 128 elements, and a thread for each 8 by 4, whose sums are in registers throughout.
__global__ void __launch_bounds__(512) tiled_gemm(const float* a, const float* b, float* c, int n) {
    __shared__ __align__(16) float from_a[128][32], from_b[32][128];
    int top = 128 * blockIdx.y, left = 128 * blockIdx.x, y = threadIdx.x / 32, x = threadIdx.x % 32;
    float sums[8][4] = {};
    for (int start = 0; start < n; start += 32) {
        for (int k = threadIdx.x; k < 128 * 32; k += 512) {
            from_a[k / 32][k % 32] = a[(top + k / 32) * n + start + k % 32];
            from_b[k / 128][k % 128] = b[(start + k / 128) * n + left + k % 128];
        }
        __syncthreads();
        for (int k = 0; k < 32; k++) {
            for (int i = 0; i < 8; i++) {
                for (int j = 0; j < 4; j++) sums[i][j] = fmaf(from_a[8 * y + i][k], from_b[k][4 * x + j], sums[i][j]);
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 8; i++) {
        for (int j = 0; j < 4; j++) c[(top + 8 * y + i) * n + left + 4 * x + j] = sums[i][j];
    }
}
RUN run_tiled_gemm(float* a, float* b, float* c, int n) { return tiled_gemm<<<dim3(n / 128, n / 128), 512>>>(a, b, c, n), finish(); }

__global__ void gemm(const double* a, const double* b, double* c, int n) {
    int i = Y, j = X;
    if (i >= n || j >= n) return;
    double sum = c[i * n + j] * 0.5;
    for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
}
RUN run_gemm(double* a, double* b, double* c, int n) { return gemm<<<SQUARE(n)>>>(a, b, c, n), finish(); }

__global__ void gemver_update(double* a, const double* u, const double* v, int n) {
    int i = Y, j = X;
    if (i < n && j < n) a[i * n + j] += u[i] * v[j] - v[i] * u[j];
}
__global__ void gemver_columns(const double* a, const double* u, const double* v, double* x, int n) {
    if (X >= n) return;
    double sum = v[X];
    for (int j = 0; j < n; j++) sum += 1.5 * a[j * n + X] * u[j];
    x[X] = sum;
}
__global__ void gemver_rows(const double* a, const double* x, double* w, int n) {
    int i = X / 32;
    if (i >= n) return;
    double sum = 0;
    for (int j = X % 32; j < n; j += 32) sum += 1.2 * a[i * n + j] * x[j];
    sum = warp_sum(sum);
    if (X % 32 == 0) w[i] += sum;
}
RUN run_gemver(double* a, double* u, double* v, double* x, double* w, int n) {
    gemver_update<<<SQUARE(n)>>>(a, u, v, n);
    gemver_columns<<<LINE(n)>>>(a, u, v, x, n);
    return gemver_rows<<<LINE(32 * n)>>>(a, x, w, n), finish();
}

// A block for each 32 columns, whose 32 warps share the rows.
__global__ void atax_columns(const double* a, const double* t, double* y, int n) {
    __shared__ double parts[32][33];
    double sum = 0;
    for (int i = threadIdx.y; X < n && i < n; i += 32) sum += a[i * n + X] * t[i];
    parts[threadIdx.x][threadIdx.y] = sum;
    __syncthreads();
    sum = warp_sum(parts[threadIdx.y][threadIdx.x]);
    int j = 32 * blockIdx.x + threadIdx.y;
    if (threadIdx.x == 0 && j < n) y[j] = sum;
}
RUN run_atax(double* a, double* x, double* t, double* y, int n) {
    matvec<<<LINE(32 * n)>>>(a, x, t, n);
    return atax_columns<<<(n + 31) / 32, dim3(32, 32)>>>(a, t, y, n), finish();
}

// A warp for each element.
__global__ void syrk(const double* a, double* c, int n) {
    int i = blockIdx.y, j = X / 32;
    if (j > i) return;
    double sum = 0;
    for (int k = X % 32; k < n; k += 32) sum += a[i * n + k] * a[j * n + k];
    sum = warp_sum(sum);
    if (X % 32 == 0) c[i * n + j] = 0.5 * c[i * n + j] + 1.5 * sum;
}
RUN run_syrk(double* a, double* c, int n) { return syrk<<<dim3((n + 7) / 8, n), 256>>>(a, c, n), finish(); }

__global__ void column_means(const double* data, double* mean, int n) {
    if (X >= n) return;
    double sum = 0;
    for (int k = 0; k < n; k++) sum += data[k * n + X];
    mean[X] = sum / n;
}
__global__ void centre(double* data, const double* mean, int n) {
    if (Y < n && X < n) data[Y * n + X] -= mean[X];
}
__global__ void covariance(const double* data, double* c, int n) {
    int i = Y, j = X;
    if (j < i || j >= n) return;
    double sum = 0;
    for (int k = 0; k < n; k++) sum += data[k * n + i] * data[k * n + j];
    c[i * n + j] = sum / (n - 1);
}
RUN run_covariance(double* data, double* mean, double* c, int n) {
    column_means<<<LINE(n)>>>(data, mean, n);
    centre<<<SQUARE(n)>>>(data, mean, n);
    return covariance<<<SQUARE(n)>>>(data, c, n), finish();
}

__global__ void lu_start(const double* source, double* a, int n) {
    if (Y < n && X < n) a[Y * n + X] = source[Y * n + X] + (Y == X ? n : 0);
}
__global__ void lu_column(double* a, int k, int n) {
    int i = k + 1 + X;
    if (i < n) a[i * n + k] /= a[k * n + k];
}
__global__ void lu_update(double* a, int k, int n) {
    int i = k + 1 + Y, j = k + 1 + X;
    if (i < n && j < n) a[i * n + j] -= a[i * n + k] * a[k * n + j];
}
RUN run_lu(double* source, double* a, int n) {
    lu_start<<<SQUARE(n)>>>(source, a, n);
    for (int k = 0; k < n - 1; k++) {
        lu_column<<<LINE(n - k - 1)>>>(a, k, n);
        lu_update<<<SQUARE(n - k - 1)>>>(a, k, n);
    }
    return finish();
}

