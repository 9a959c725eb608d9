"""The benchmark's peers in Python. Each line of input names one; the reply is its time and its result."""

from __future__ import annotations

import contextlib
import functools
import os
import statistics
import sys
import time
from collections.abc import Callable

import numpy
import scipy.sparse
import scipy.sparse.linalg

# JAX would otherwise take most of the GPU's memory.
os.environ["XLA_PYTHON_CLIENT_ALLOCATOR"] = "cuda_async"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

with contextlib.suppress(ImportError):
    import cupy
    import cupyx.scipy.sparse.linalg

with contextlib.suppress(ImportError):
    import jax

    jax.config.update("jax_enable_x64", True)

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
    """Times `work`, which must wait for its result, as the Rust side times ours."""
    work()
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


def weights(dimensions: int) -> list[float]:
    convection = 0.1 if dimensions == 3 else 0.0
    return [-1 - convection, 2.0, -1 + convection]


def grid_matrix(side: int, dimensions: int) -> scipy.sparse.csr_matrix:
    line = scipy.sparse.diags(weights(dimensions), offsets=[-1, 0, 1], shape=(side, side), format="csr")
    return functools.reduce(lambda a, b: scipy.sparse.kronsum(a, b, format="csr"), [line] * dimensions)


def uneven_matrix(rows: int) -> scipy.sparse.csr_matrix:
    """The matrix of `uneven_entries` in systems.rs."""

    def hashed(keys: numpy.ndarray) -> numpy.ndarray:
        golden = numpy.uint64(0x9E3779B97F4A7C15)
        mixed = keys.astype(numpy.uint64) * golden
        return ((mixed ^ mixed >> 32) * golden >> 32).astype(numpy.int64)

    index = numpy.arange(rows)
    lengths = rows // 2 // (1 + hashed(index) % (rows // 2))
    row = index.repeat(lengths)
    k = 1 + numpy.arange(len(row)) - (lengths.cumsum() - lengths)[row]
    scattered = scipy.sparse.csr_matrix((1e-3 / lengths[row], (row, hashed(row + k * rows) % rows)), shape=(rows, rows))
    return scattered + scipy.sparse.diags([-numpy.ones(rows - 1), 1 + hashed(index) % 7 * 1e-3], offsets=[-1, 0])


def host_matrix(system: list[str]) -> scipy.sparse.csr_matrix:
    kind, *sizes = system
    return grid_matrix(int(sizes[0]), int(sizes[1])) if kind == "grid" else uneven_matrix(int(sizes[0]))


def time_scipy_gmres(restart: int, iterations: int, system: list[str]) -> tuple[float, float]:
    a = host_matrix(system)
    b = numpy.ones(a.shape[0])

    def run() -> float:
        x, _ = scipy.sparse.linalg.gmres(a, b, rtol=0.0, restart=restart, maxiter=iterations // restart)
        return float(numpy.linalg.norm(b - a @ x) / numpy.linalg.norm(b))

    return median_seconds(run) / iterations, run()


def time_cupy_gmres(restart: int, iterations: int, system: list[str]) -> tuple[float, float]:
    a = cupyx.scipy.sparse.csr_matrix(host_matrix(system))
    b = cupy.ones(a.shape[0])

    def run() -> cupy.ndarray:
        x, _ = cupyx.scipy.sparse.linalg.gmres(a, b, rtol=1e-300, atol=1e-300, restart=restart, maxiter=iterations)
        cupy.cuda.runtime.deviceSynchronize()
        return x

    return median_seconds(run) / iterations, (cupy.linalg.norm(b - a @ run()) / cupy.linalg.norm(b)).item()


def time_jax_gmres(restart: int, iterations: int, side: int, dimensions: int) -> tuple[float, float]:
    """JAX is at its best with no matrix, so it is given the stencil."""

    def stencil(u: jax.Array) -> jax.Array:
        along_axes = (
            weight * jax.lax.pad(u, 0.0, [(shift, -shift, 0) if k == axis else (0, 0, 0) for k in range(dimensions)])
            for axis in range(dimensions)
            for shift, weight in zip([1, 0, -1], weights(dimensions), strict=True)
        )
        return functools.reduce(jax.numpy.add, along_axes)

    gmres = functools.partial(jax.scipy.sparse.linalg.gmres, tol=0.0, restart=restart, maxiter=iterations // restart)
    solve, b = jax.jit(lambda b: gmres(stencil, b)[0]), jax.numpy.ones((side,) * dimensions)
    seconds = median_seconds(lambda: solve(b).block_until_ready())
    return seconds / iterations, float(jax.numpy.linalg.norm(b - stencil(solve(b))) / jax.numpy.linalg.norm(b))


def answer(request: str) -> tuple[float, float]:
    match request.split():
        case ["sum", length]:
            return time_sum(int(length))
        case ["sum_from_host", length]:
            return time_sum_from_host(int(length))
        case ["jacobi", side, steps]:
            return time_jacobi(int(side), int(steps))
        case ["gmres", "SciPy", restart, iterations, *system]:
            return time_scipy_gmres(int(restart), int(iterations), system)
        case ["gmres", "CuPy", restart, iterations, *system]:
            return time_cupy_gmres(int(restart), int(iterations), system)
        case ["gmres", "JAX", restart, iterations, "grid", side, dimensions]:
            return time_jax_gmres(int(restart), int(iterations), int(side), int(dimensions))
    raise ValueError(f"no such peer: {request}")


if __name__ == "__main__":
    for request in sys.stdin:
        try:
            print(*answer(request), flush=True)
        except NameError:
            print("not installed", flush=True)
