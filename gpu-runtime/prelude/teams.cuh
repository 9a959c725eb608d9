// Code is run by a team: the grid, a block, a warp or one thread. Every member runs its plain statements alike, and a
// parallel loop deals its iterations out to smaller teams.
#pragma once
#include "report.cuh"

namespace rs {

constexpr u32 LANES = 32, ALL_LANES = ~0u, WARPS = GPU_LOOPS_THREADS / LANES;

__forceinline__ u32 lane_index() { return threadIdx.x % LANES; }
__forceinline__ u32 warp_index() { return threadIdx.x / LANES; }

// Barriers count who arrives. Whoever is missing has faulted, and then the rest leave too.
__forceinline__ void sync_block() {
    if (__syncthreads_count(1) != GPU_LOOPS_THREADS) leave();
}

__forceinline__ void sync_warp() {
    __syncwarp();
    if (__ballot_sync(ALL_LANES, 1) != ALL_LANES) leave();
}

// Which of how many members this is.
struct Share {
    u32 rank, members;
};

// Barriers are put off until something needs them. Every member makes the same calls, so all agree on when that is.
template <class Self> struct Team {
    bool written = false;      // some member may have stored what the others do not see yet
    bool being_read = false;   // some member may still have to read what a store would change
    bool read_fixed = false;   // the same, of memory that cannot change until this function returns

    __forceinline__ void sync() {
        static_cast<Self*>(this)->barrier();
        written = being_read = read_fixed = false;
    }

    // Before reading shared memory.
    __forceinline__ void acquire() {
        if (written) sync();
    }

    // Before storing to shared memory.
    __forceinline__ void settle() {
        if (written || being_read) sync();
    }

    __forceinline__ void wrote() { written = true; }
    __forceinline__ void read() { acquire(), being_read = true; }
    __forceinline__ void read_parameter() { acquire(), read_fixed = true; }
    __forceinline__ void returned() { being_read |= read_fixed; }

    // Stores a value that every member has.
    template <class T> __forceinline__ void store(T& place, const Like<T>& value) {
        settle();
        if (static_cast<Self*>(this)->is_leader()) place = value;
        wrote();
    }
};

struct Thread : Team<Thread> {
    static constexpr u32 THREADS = 1;
    __forceinline__ void barrier() {}
    template <class Member> __forceinline__ Share share() const { return {0, 1}; }
};

struct Warp : Team<Warp> {
    static constexpr u32 THREADS = LANES;
    __forceinline__ bool is_leader() const { return lane_index() == 0; }
    __forceinline__ void barrier() { sync_warp(); }
    template <class Member> __forceinline__ Share share() const { return {lane_index() / Member::THREADS, THREADS / Member::THREADS}; }
};

struct Block : Team<Block> {
    static constexpr u32 THREADS = GPU_LOOPS_THREADS;
    __forceinline__ bool is_leader() const { return threadIdx.x == 0; }
    __forceinline__ void barrier() { sync_block(); }
    template <class Member> __forceinline__ Share share() const { return {threadIdx.x / Member::THREADS, THREADS / Member::THREADS}; }
};

// All its blocks are resident at once, or it could not wait for them.
struct Grid : Team<Grid> {
    u32 block = blockIdx.x, blocks = gridDim.x;
    u64 arrivals = 0;
    u32 parity = 0;  // of the barriers so far; picks a reduction's buffer

    __forceinline__ bool is_leader() const { return threadIdx.x == 0 && block == 0; }

    template <class Member> __forceinline__ Share share() const {
        Share within = Block().share<Member>();
        return {block * within.members + within.rank, blocks * within.members};
    }

    __forceinline__ void barrier() {
        parity ^= 1;
        sync_block();
        if (blocks == 1) return;
        arrivals += blocks;
        if (threadIdx.x == 0) {
            increment_release(&gpu_loops_state.arrivals);
            u64 seen;
            do seen = load_acquire(&gpu_loops_state.arrivals);
            while (seen < arrivals);
            if (seen >> 63) leave();
        }
        sync_block();
    }

    // A barrier that nobody waits at: the last block to arrive goes on alone, and the others end.
    __forceinline__ void sync_and_shrink() {
        if (blocks > 1) {
            sync_block();
            State& state = gpu_loops_state;
            bool last = threadIdx.x == 0 && increment_acquire_release(&state.finished) == blocks - 1;
            if (last) state.finished = 0, state.arrivals = 0;
            if (!__syncthreads_count(last)) leave();
            block = 0, blocks = 1;
        }
        sync();
    }

    template <class T> __forceinline__ void finish(const T& result) {
        sync_and_shrink();
        if (is_leader()) report_result(result);
    }
};

// One member's iterations of a nest of loops, which are dealt out in turn with the last dimension fastest.
template <int Dimensions> struct Deal {
    usize position[Dimensions], stride[Dimensions], count[Dimensions];

    // Splits the first position and the stride into digits once, so that stepping needs no division.
    template <class... Counts> __forceinline__ Deal(Share share, Counts... counts) : count{counts...} {
        u32 rank = share.rank, members = share.members;
        for (int d = Dimensions - 1; d > 0; d--) {
            u32 radix = count[d] >> 32 || count[d] == 0 ? ~0u : u32(count[d]);
            position[d] = rank % radix, stride[d] = members % radix;
            rank /= radix, members /= radix;
        }
        position[0] = ((counts == 0) || ...) ? count[0] : rank, stride[0] = members;
    }

    __forceinline__ bool more() const { return position[0] < count[0]; }
    __forceinline__ usize operator[](int dimension) const { return position[dimension]; }

    __forceinline__ void next() {
        bool carry = false;
        for (int d = Dimensions - 1; d > 0; d--) {
            position[d] += stride[d] + carry;
            carry = position[d] >= count[d];
            if (carry) position[d] -= count[d];
        }
        position[0] += stride[0] + carry;
    }
};

// Counts its iterations in advance, which lets the compiler unroll the loop and keep several loads in flight.
template <> struct Deal<1> {
    usize position, left;
    u32 stride;

    __forceinline__ Deal(Share share, usize count) : position(share.rank), stride(share.members) {
        usize later = count - 1 - position;
        left = count <= position ? 0 : later < stride ? 1 : 1 + later / stride;
    }

    __forceinline__ bool more() const { return left != 0; }
    __forceinline__ usize operator[](int) const { return position; }
    __forceinline__ void next() { position += stride, left--; }
};

}  // namespace rs
