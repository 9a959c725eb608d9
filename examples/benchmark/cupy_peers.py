"""The benchmark's GPU peers. Each line of input names one; the reply is its time and its result."""

import statistics
import sys
import time
from collections.abc import Callable

import cupy
import cupyx.scipy.sparse.linalg
import scipy.sparse

SWEEP = """
extern "C" __global__ void sweep(const double* u, double* next, int m, int* moving) {
    int j = 1 + blockIdx.x * blockDim.x + threadIdx.x, i = 1 + blockIdx.y * blockDim.y + threadIdx.y;
    bool moved = false;
    if (i < m - 1 && j < m - 1) {
        int k = i * m + j;
        double value = 0.25 * (u[k - 1] + u[k + 1] + u[k - m] + u[k + m]) + 1.0;
        moved = fabs(value - u[k]) > 1e-12;
        next[k] = value;
    }
    if (__syncthreads_or(moved) && threadIdx.x == 0 && threadIdx.y == 0) *moving = 1;
}
"""


def median_seconds(work: Callable[[], object]) -> float:
    """Times `work` as the Rust side times ours."""
    work()
    cupy.cuda.runtime.deviceSynchronize()
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.2:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_sum(length: int) -> tuple[float, float]:
    x = (cupy.arange(length) % 1000).astype(cupy.float64)
    return median_seconds(lambda: x.sum().item()), x.sum().item()


def time_sum_from_host(length: int) -> tuple[float, float]:
    x = (cupy.arange(length) % 1000).astype(cupy.float64).get()
    return median_seconds(lambda: cupy.asarray(x).sum().item()), cupy.asarray(x).sum().item()


def time_jacobi(side: int, steps: int) -> tuple[float, float]:
    sweep = cupy.RawKernel(SWEEP, "sweep")
    blocks, m = ((side + 63) // 64, (side + 3) // 4), cupy.int32(side)
    moving = cupy.zeros(1, cupy.int32)

    def run() -> cupy.ndarray:
        u, following = cupy.zeros(side * side), cupy.zeros(side * side)
        for _ in range(steps):
            moving.data.memset_async(0, 4)
            sweep(blocks, (64, 4), (u, following, m, moving))
            u, following = following, u
            if not moving.item():
                break
        return u

    return median_seconds(run) / steps, run().sum().item()


def time_gmres(side: int, dimensions: int, convection: float, iterations: int) -> tuple[float, float]:
    weights = [-1 - convection, 2.0, -1 + convection]
    line = scipy.sparse.diags(weights, offsets=[-1, 0, 1], shape=(side, side))
    on_host = line
    for _ in range(1, dimensions):
        on_host = scipy.sparse.kronsum(on_host, line)
    a, b = cupyx.scipy.sparse.csr_matrix(on_host.tocsr()), cupy.ones(side**dimensions)

    def run() -> cupy.ndarray:
        x, _ = cupyx.scipy.sparse.linalg.gmres(a, b, rtol=1e-300, atol=1e-300, restart=30, maxiter=iterations)
        cupy.cuda.runtime.deviceSynchronize()
        return x

    return median_seconds(run) / iterations, (cupy.linalg.norm(b - a @ run()) / cupy.linalg.norm(b)).item()


def answer(request: str) -> tuple[float, float]:
    match request.split():
        case ["sum", length]:
            return time_sum(int(length))
        case ["sum_from_host", length]:
            return time_sum_from_host(int(length))
        case ["jacobi", side, steps]:
            return time_jacobi(int(side), int(steps))
        case ["gmres", side, dimensions, convection, iterations]:
            return time_gmres(int(side), int(dimensions), float(convection), int(iterations))
    raise ValueError(f"no such peer: {request}")


if __name__ == "__main__":
    for line in sys.stdin:
        print(*answer(line), flush=True)
        cupy.get_default_memory_pool().free_all_blocks()
