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

with contextlib.suppress(ImportError):
    import skfmm

EIKONAL_SWEEP = """
extern "C" __global__ void sweep(const double* t, double* next, const double* crossing, int m, int n, int* moving) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    bool moved = false;
    if (k < n) {
        double near[3] = {1e300, 1e300, 1e300}, h = crossing[k];
        for (int axis = 0, stride = 1; axis < 3 && stride < n; axis++, stride *= m) {
            if (k / stride % m > 0) near[axis] = fmin(near[axis], t[k - stride]);
            if (k / stride % m < m - 1) near[axis] = fmin(near[axis], t[k + stride]);
        }
        double low = fmin(near[0], near[1]), high = fmax(near[0], near[1]), a = fmin(low, near[2]);
        double b = fmin(high, fmax(low, near[2])) - a, c = fmax(high, near[2]) - a, step = h;
        if (step > b) step = (b + sqrt(2 * h * h - b * b)) / 2;
        if (step > c) step = (b + c + sqrt(3 * h * h - b * b - c * c - (b - c) * (b - c))) / 3;
        moved = a < 1e300 && a + step < t[k];
        next[k] = moved ? a + step : t[k];
    }
    if (__syncthreads_or(moved) && threadIdx.x == 0) *moving = 1;
}
"""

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


def hashed(keys: numpy.ndarray) -> numpy.ndarray:
    """`hash` in samples.rs, of an array of NumPy's or CuPy's."""
    golden = numpy.uint64(0x9E3779B97F4A7C15)
    mixed = keys.astype(numpy.uint64) * golden
    return ((mixed ^ mixed >> 32) * golden >> 32).astype(numpy.int64)


def random(length: int, seed: int) -> cupy.ndarray:
    return hashed((seed << 40) + cupy.arange(length)) / 2**32


def checksum(x: numpy.ndarray) -> float:
    return float(sum((k + 1) * x.ravel()[k::7].sum(dtype=numpy.float64) for k in range(7)))


def time_until_done(work: Callable[[], object]) -> float:
    return median_seconds(lambda: (work(), cupy.cuda.runtime.deviceSynchronize()))


def time_loop(name: str, n: int) -> tuple[float, float]:
    """The library call that does what a loop of ours does."""
    work: Callable[[], cupy.ndarray]
    match name:
        case "argmin":
            x = random(n, 1)
            return median_seconds(lambda: x.argmin().item()), x.argmin().item()
        case "compaction":
            x = random(n, 1)
            return time_until_done(lambda: x[x < 0.5]), len(x[x < 0.5])
        case "scan":
            work = functools.partial(cupy.cumsum, random(n, 1), out=cupy.empty(n))
        case "histogram":
            work = functools.partial(cupy.bincount, (256 * random(n, 1)).astype(cupy.int32))
        case "transpose":
            work = functools.partial(cupy.ascontiguousarray, random(n * n, 1).reshape(n, n).T)
        case "matvec":
            work = functools.partial(cupy.matmul, random(n * n, 1).reshape(n, n), random(n, 2))
        case "tiled_gemm":
            work = functools.partial(cupy.matmul, *(random(n * n, k).astype("f4").reshape(n, n) for k in (1, 2)))
        case "csr":
            rows = cupy.arange(n**3)[:, None]
            columns = (rows + cupy.array([-n * n, -n, -1, 0, 1, n, n * n])).ravel() % n**3
            a = cupyx.scipy.sparse.csr_matrix((random(7 * n**3, 1), columns, 7 * cupy.arange(n**3 + 1)))
            work = functools.partial(a.dot, random(n**3, 2))
    return time_until_done(work), checksum(work())


def time_forces(side: int, factor: int) -> tuple[float, float]:
    """The mesh of `build` in meshes.rs."""
    brick, corner = (cupy.arange(side**3) * factor % side**3)[:, None], cupy.arange(8)
    i, j, k = brick // side**2 + corner // 4, brick // side % side + corner // 2 % 2, brick % side + corner % 2
    at_nodes = cupy.empty((side + 1) ** 3)
    nodes = (((i * (side + 1) + j) * (side + 1) + k) * factor % len(at_nodes)).astype(cupy.int32).ravel()
    at_corners = random(len(nodes), 0)

    def run() -> None:
        at_nodes.fill(0)
        cupy.add.at(at_nodes, nodes, at_corners)

    return time_until_done(run), checksum(at_nodes)


def medium(side: int, dimensions: int, kind: str) -> numpy.ndarray:
    noise = hashed((1 << 40) + numpy.arange(side**dimensions)).reshape((side,) * dimensions) / 2**32
    return 0.1 + noise if kind == "rough" else numpy.ones_like(noise)


def time_fast_marching(speed: numpy.ndarray) -> tuple[float, float]:
    """It takes seconds, so it runs once."""
    outside = numpy.ones_like(speed)
    outside.flat[0] = 0
    start = time.perf_counter()
    times = skfmm.travel_time(outside, speed, order=1)
    return time.perf_counter() - start, checksum(times)


def time_eikonal_sweeps(speed: numpy.ndarray) -> tuple[float, float]:
    sweep, crossing, moving = cupy.RawKernel(EIKONAL_SWEEP, "sweep"), cupy.asarray(1 / speed), cupy.zeros(1, "i4")
    side, cells = cupy.int32(len(speed)), cupy.int32(speed.size)

    def run() -> cupy.ndarray:
        times, following = cupy.full(speed.size, cupy.inf), cupy.empty(speed.size)
        times[0] = 0
        while True:
            moving.data.memset_async(0, 4)
            sweep(((speed.size + 255) // 256,), (256,), (times, following, crossing, side, cells, moving))
            times, following = following, times
            if not moving.item():
                return times

    return median_seconds(run), checksum(run())


def time_sum(length: int) -> tuple[float, float]:
    x = (cupy.arange(length) % 1000).astype(cupy.float64)
    return median_seconds(lambda: x.sum().item()), x.sum().item()


def time_sum_from_host(length: int) -> tuple[float, float]:
    x = (cupy.arange(length) % 1000).astype(cupy.float64).get()
    return median_seconds(lambda: cupy.asarray(x).sum().item()), cupy.asarray(x).sum().item()


def time_transfer(direction: str, size: int) -> tuple[float, float]:
    on_host = numpy.arange(size // 4, dtype=numpy.uint32)
    on_device = cupy.asarray(on_host)
    seconds = time_until_done(lambda: on_device.set(on_host) if direction == "up" else on_device.get(out=on_host))
    return seconds, float(on_host.sum(dtype=numpy.uint64))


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
        case ["transfer", direction, size]:
            return time_transfer(direction, int(size))
        case ["jacobi", side, steps]:
            return time_jacobi(int(side), int(steps))
        case ["loop", name, n]:
            return time_loop(name, int(n))
        case ["forces", side, factor]:
            return time_forces(int(side), int(factor))
        case ["eikonal", method, side, dimensions, kind]:
            timer = time_fast_marching if method == "marching" else time_eikonal_sweeps
            return timer(medium(int(side), int(dimensions), kind))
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
