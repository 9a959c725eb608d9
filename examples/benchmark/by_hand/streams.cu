// The twins of loops/streams.rs.

// These two take two elements for each thread, or the memory would not reach its speed.
__global__ void copy(const double2* a, double2* c, int n) {
    if (X < n) c[X] = a[X];
}
RUN run_copy(double2* a, double2* c, int n) { return copy<<<LINE(n / 2)>>>(a, c, n / 2), finish(); }

__global__ void scale(const double2* c, double2* b, int n) {
    if (X < n) b[X] = {3.0 * c[X].x, 3.0 * c[X].y};
}
RUN run_scale(double2* c, double2* b, int n) { return scale<<<LINE(n / 2)>>>(c, b, n / 2), finish(); }

__global__ void add(const double* a, const double* b, double* c, int n) {
    if (X < n) c[X] = a[X] + b[X];
}
RUN run_add(double* a, double* b, double* c, int n) { return add<<<LINE(n)>>>(a, b, c, n), finish(); }

__global__ void triad(const double* b, const double* c, double* a, int n) {
    if (X < n) a[X] = b[X] + 3.0 * c[X];
}
RUN run_triad(double* b, double* c, double* a, int n) { return triad<<<LINE(n)>>>(b, c, a, n), finish(); }

__global__ void dot(const double* a, const double* b, double* total, int n) {
    __shared__ double warps[8];
    double sum = 0;
    for (int i = X; i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
    warps[threadIdx.x / 32] = warp_sum(sum);
    __syncthreads();
    sum = warp_sum(threadIdx.x < 8 ? warps[threadIdx.x] : 0);
    if (threadIdx.x == 0) atomicAdd(total, sum);
}
RUN run_dot(double* a, double* b, int n) {
    cudaMemsetAsync(scratch<double>(), 0, 8);
    dot<<<min((n + 255) / 256, 4096), 256>>>(a, b, scratch<double>(), n);
    return fetch(scratch<double>());
}

struct Least {
    double value;
    int index;
};

// The first pass reads `x`, and the second the first one's `partial` results.
__global__ void argmin(const double* x, const Least* partial, Least* result, int n) {
    __shared__ Least best[256];
    auto lower = [](Least a, Least b) { return b.value < a.value || (b.value == a.value && b.index < a.index) ? b : a; };
    Least own = {INFINITY, 0};
    for (int i = X; i < n; i += gridDim.x * blockDim.x) own = lower(own, x ? Least{x[i], i} : partial[i]);
    for (int half = 128; half > 0; half /= 2) {
        best[threadIdx.x] = own;
        __syncthreads();
        if (threadIdx.x < half) own = lower(own, best[threadIdx.x + half]);
        __syncthreads();
    }
    if (threadIdx.x == 0) result[blockIdx.x] = own;
}
RUN run_argmin(double* x, int n) {
    int blocks = min((n + 255) / 256, 4096);
    argmin<<<blocks, 256>>>(x, nullptr, scratch<Least>() + 1, n);
    argmin<<<1, 256>>>(nullptr, scratch<Least>() + 1, scratch<Least>(), blocks);
    return fetch(scratch<Least>()).index;
}

// The sum of the values of a block's 1,024 threads, up to and with this one's.
template <class T> __device__ T block_scan(T value) {
    __shared__ T warps[32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    auto warp_scan = [&](T value) {
        for (int distance = 1; distance < 32; distance *= 2) {
            T earlier = __shfl_up_sync(~0u, value, distance);
            if (lane >= distance) value += earlier;
        }
        return value;
    };
    value = warp_scan(value);
    if (lane == 31) warps[warp] = value;
    __syncthreads();
    if (warp == 0) warps[lane] = warp_scan(warps[lane]);
    __syncthreads();
    return warp > 0 ? warps[warp - 1] + value : value;
}

// Takes the total of each block, or else finishes its scan from the scanned totals.
template <class T> __global__ void scan(const T* x, T* sums, T* totals, int n) {
    T sum = block_scan(X < n ? x[X] : 0);
    if (!sums && threadIdx.x == 1023) totals[blockIdx.x] = sum;
    if (sums && X < n) sums[X] = blockIdx.x > 0 ? totals[blockIdx.x - 1] + sum : sum;
}

template <class T> void scan_all(const T* x, T* sums, T* totals, int n) {
    int blocks = (n + 1023) / 1024;
    if (blocks > 1) scan<T><<<blocks, 1024>>>(x, nullptr, totals, n), scan_all(totals, totals, totals + blocks, blocks);
    scan<<<blocks, 1024>>>(x, sums, totals, n);
}
RUN run_scan(double* x, double* sums, int n) { return scan_all(x, sums, scratch<double>(), n), finish(); }

__global__ void compaction(const double* x, double* kept, int* totals, int n) {
    bool keeps = X < n && x[X] < 0.5;
    int rank = block_scan(int(keeps));
    if (!kept && threadIdx.x == 1023) totals[blockIdx.x] = rank;
    if (kept && keeps) kept[(blockIdx.x > 0 ? totals[blockIdx.x - 1] : 0) + rank - 1] = x[X];
}
RUN run_compaction(double* x, double* kept, int n) {
    int blocks = (n + 1023) / 1024, *totals = scratch<int>();
    compaction<<<blocks, 1024>>>(x, nullptr, totals, n);
    scan_all(totals, totals, totals + blocks, blocks);
    compaction<<<blocks, 1024>>>(x, kept, totals, n);
    return fetch(totals + blocks - 1);
}

__global__ void histogram(const int* x, unsigned* counts, int n) {
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = X; i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[x[i]], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}
RUN run_histogram(int* x, unsigned* counts, int n) {
    cudaMemsetAsync(counts, 0, 256 * 4);
    return histogram<<<min((n + 255) / 256, 4096), 256>>>(x, counts, n), finish();
}

