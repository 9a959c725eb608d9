// Code is run by a team: the grid, a block, a warp, some lanes of one, or one thread. Every member runs its plain
// statements alike, and a parallel loop deals its iterations out to smaller teams.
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

__forceinline__ void sync_warp(u32 lanes = ALL_LANES) {
    __syncwarp(lanes);
    if ((__ballot_sync(lanes, 1) & lanes) != lanes) leave();
}

// More than the members of any team.
constexpr u32 MANY = MAX<i32>;

// Both take a number that is not 0.
__forceinline__ u32 log2_down(u32 number) { return 31 - __clz(number); }
__forceinline__ u32 log2_up(u32 number) { return 32 - __clz(number - 1); }

// The product of some counts, or `MANY` if that is less.
__forceinline__ u32 capped(usize count) { return count < MANY ? count : MANY; }
template <class... Others> __forceinline__ u32 capped(usize count, usize next, Others... others) {
    return capped(usize(capped(count)) * capped(next), others...);
}

// A member's place among those that share a loop. They are in groups, as the grid's are in blocks.
struct Share {
    u32 rank, members;  // in its group; `members` is a power of two
    u32 group = 0, groups = 1;
    u32 fewest = members;  // that are worth using in a group

    // How many of each group to use: a short loop is faster on a few warps of many blocks than on all those of a few.
    __forceinline__ u32 used_for(u32 count) const {
        if (fewest == members) return members;
        u32 enough = ((count - (count > 0)) >> log2_down(groups) | (fewest - 1)) + 1;
        return enough < members ? enough : members;
    }

    // The same team, as one of several that share a loop.
    __forceinline__ Share as_part(usize part, u32 parts) const { return {rank, members, u32(part), parts}; }
};

// A set of regions of memory, with a bit for each mutable argument and each shared local. What cannot change has none.
using Origins = u32;
constexpr Origins MEMBERS = 1u << 30, MAILBOXES = 1u << 31, ANYWHERE = ~0u;

// Barriers are put off until something needs them. Every member makes the same calls, so all agree on when that is.
template <class Self> struct Team {
    Origins written = 0;      // some member may have stored what the others do not see yet
    Origins being_read = 0;   // some member may still have to read what a store would change
    Origins read_fixed = 0;   // the same, of memory that cannot change until this function returns

    __forceinline__ void sync() {
        static_cast<Self*>(this)->barrier();
        written = being_read = read_fixed = 0;
    }

    // Before a step that stores to shared memory.
    __forceinline__ void settle(Origins stores, Origins loads) {
        if ((written & (stores | loads)) | (being_read & stores)) sync();
        being_read |= loads;
    }

    __forceinline__ void wrote(Origins stores) { written |= stores; }
    __forceinline__ void read(Origins loads) { settle(0, loads); }

    __forceinline__ void read_parameter(Origins loads) {
        if (written & loads) sync();
        read_fixed |= loads;
    }

    __forceinline__ void returned() { being_read |= read_fixed; }

    // Stores a value that every member has.
    template <class T> __forceinline__ void store(T& place, const Like<T>& value) {
        settle(ANYWHERE, 0);
        if (static_cast<Self*>(this)->is_leader()) place = value;
        wrote(ANYWHERE);
    }
};

// A team of up to a block, whose size is a power of two.
template <class Self> struct TeamInBlock : Team<Self> {
    __forceinline__ u32 size() const { return static_cast<const Self*>(this)->threads; }
    __forceinline__ u32 rank() const { return threadIdx.x & (size() - 1); }
    __forceinline__ bool is_leader() const { return rank() == 0; }

    // Among the teams like `member` that it is made of.
    template <class Member> __forceinline__ Share share(const Member& member) const {
        return {rank() >> log2_down(member.size()), size() >> log2_down(member.size())};
    }
};

struct Thread : TeamInBlock<Thread> {
    static constexpr u32 threads = 1;
    __forceinline__ void barrier() {}
};

// As many lanes of a warp as suit the loops that they share.
struct Lanes : TeamInBlock<Lanes> {
    u32 threads;

    __forceinline__ Lanes(u32 threads = 1) : threads(threads) {}
    __forceinline__ u32 mask() const { return ALL_LANES >> (LANES - threads) << (lane_index() - rank()); }
    __forceinline__ void barrier() { sync_warp(mask()); }
};

struct Warp : TeamInBlock<Warp> {
    static constexpr u32 threads = LANES;
    __forceinline__ void barrier() { sync_warp(); }
};

struct Block : TeamInBlock<Block> {
    static constexpr u32 threads = GPU_LOOPS_THREADS;
    __forceinline__ void barrier() { sync_block(); }
};

// All its blocks are resident at once, or it could not wait for them.
struct Grid : Team<Grid> {
    u32 parity = 0;  // of the barriers so far; it also picks a reduction's buffer
    bool has_shrunk = false;
    bool has_drawn = false;  // tickets, since the last barrier

#ifdef GPU_LOOPS_WINDOWS
    const struct Orders* orders;
    usize steps = 0;   // that a streamed call has passed
    usize logged = 0;  // bytes of their totals
    u32 reaches = 0;   // that it has described
#endif

    __forceinline__ u32 block() const { return has_shrunk ? 0 : blockIdx.x; }
    __forceinline__ u32 blocks() const { return has_shrunk ? 1 : gridDim.x; }

    // The last thread is dealt the least, so its work may be done while the others finish a loop.
    __forceinline__ bool is_leader() const { return threadIdx.x == Block::threads - 1 && block() == blocks() - 1; }

    __forceinline__ u32 size() const { return blocks() * Block::threads; }

    template <class Member> __forceinline__ Share share(const Member& member) const {
        Share within = Block().share(member);
        return {within.rank, within.members, block(), blocks(), member.size() < LANES ? LANES >> log2_down(member.size()) : 1};
    }

    // The arrivals add up to the counter's top bit, which therefore flips when the last one is made.
    __forceinline__ void barrier() {
        parity ^= 1, has_drawn = false;
        if (blocks() == 1) return sync_block();
        // This need not count who is missing, since a fault also shows in the counter.
        __syncthreads();
        if (threadIdx.x == 0) {
            add_release(&gpu_loops_state.arrivals, block() == 0 ? (1u << 31) - ARRIVAL * (blocks() - 1) : ARRIVAL);
            u32 seen;
            do seen = load_acquire(&gpu_loops_state.arrivals);
            while (seen >> 31 != parity && !(seen & ABANDONED));
            if (seen & ABANDONED) leave();
        }
        sync_block();
    }

    // A barrier that nobody waits at: the last block to arrive goes on alone, and the others end.
    __forceinline__ void sync_and_shrink() {
        if (blocks() > 1) {
            sync_block();
            State& state = gpu_loops_state;
            bool last = threadIdx.x == 0 && increment_acquire_release(&state.finished) == blocks() - 1;
            if (last) state.finished = 0, state.arrivals = 0;
            if (!__syncthreads_count(last)) leave();
        }
        has_shrunk = true;
        sync();
    }

    template <class T> __forceinline__ void finish(const T& result) {
        sync_and_shrink();
        if (is_leader()) report_result(result);
    }
};

// Lets a copy stand for a team. Each side of a call that is not inlined uses one, so that its own stays in registers.
template <class T> struct Loan {
    T &team, &copy;

    __forceinline__ Loan(T& team, T& copy) : team(team), copy(copy) { copy = team; }
    __forceinline__ ~Loan() { team = copy; }
};

template <class T> __forceinline__ Loan<T> lend(T& team, T&& copy = T()) { return {team, copy}; }

}  // namespace rs
