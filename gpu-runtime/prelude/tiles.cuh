// Cuts a loop, or a nest of them, into tiles. A group of members takes one at a time, and deals it out among them.
#pragma once
#include "deals.cuh"
#include "integer_methods.cuh"

namespace rs {

// Which tile a group takes next. They go round in turn, unless the blocks draw tickets for them. That keeps the whole
// grid at one place in memory and lets no block fall behind, which is worth 6% of the memory's speed.
struct Turns {
    usize tile;
    u32 groups, last_ticket = 0, ticket, slot = 0;

    __forceinline__ Turns(Share share) : tile(share.group), groups(share.groups) {}

    template <class Team> __forceinline__ void draw_tickets(Team&, u32) {}

    // Each tile draws one, so the counter ends at 0 again. A barrier keeps two loops from sharing it.
    __forceinline__ void draw_tickets(Grid& grid, u32 tiles) {
        if (groups == 1 || tiles <= groups || tiles == MANY) return;
        if (grid.has_drawn) grid.barrier();
        grid.has_drawn = true, last_ticket = tiles - 1;
    }

    // It is drawn a tile ahead, so nobody waits for it.
    __forceinline__ void begin() {
        if (last_ticket && threadIdx.x == 0) ticket = atomicInc(&gpu_loops_state.tickets, last_ticket);
    }

    __forceinline__ void next() {
        if (!last_ticket) return void(tile += groups);
        u32* slots = static_cast<u32*>(shared_memory());
        if (threadIdx.x == 0) slots[slot] = ticket;
        sync_block();
        tile = usize(groups) + slots[slot], slot ^= 1;
    }
};

// A loop is long if each group has this many tiles.
constexpr u32 WAVES = 8;

// A loop that is not long is one tile, which all share.
struct Stretches : Deal {
    Turns turns;
    usize whole;
    u32 rank, len;

    // A member takes `steps` iterations of each.
    __forceinline__ Stretches(Grid& grid, Share share, u32 steps, usize count)
        : Deal(share, count), turns(share), whole(count), rank(share.rank), len(steps * share.members) {
        if (count >= usize(WAVES * len) * share.groups) turns.draw_tickets(grid, capped((count - 1) / len + 1));
    }

    __forceinline__ bool enter() {
        if (!turns.last_ticket) return more();
        usize start = turns.tile * len;
        if (start >= whole) return false;
        turns.begin();
        position = start + rank, count = whole - start < len ? whole : start + len, stride = Block::threads;
        return true;
    }

    __forceinline__ void leave() {
        if (turns.last_ticket) turns.next();
        else count = 0;
    }
};

// What a warp, or a block, covers of a nest's rows and columns.
enum class Shape {
    Line,     // A stretch of a row.
    Patch,    // The same for a warp, and the block's warps have the rows after it, so that they share what they load.
    Crossed,  // 8 rows by 4 columns or 4 by 8, since some accesses have their unit stride along each.
    Column,   // The columns are the parts of an iteration's inner loop, and a block has one.
};

// A nest's first dimension is its rows, and the others together are its columns. A member's item of work is some steps
// down one column, so only finding an item takes a division. A tile is an item for each member of a group.
template <int Dimensions, Shape shape> struct Tiles : Deal {
    usize fixed[Dimensions];  // the position in each dimension but the first
    Turns turns;
    usize counts[Dimensions], columns = 0, steps = 1, items;
    u32 rank, used;
    u32 wide = 0, tall = 0;  // the low bits of an item that count columns, and then rows

    // Blocks `can_draw` if it does not matter which takes a tile. Iterations that are `short` go in batches.
    template <class Team, class... Counts>
    __forceinline__ Tiles(Team& team, Share share, bool can_draw, bool is_short, Counts... given)
        : turns(share), counts{given...}, rank(share.rank) {
        u32 iterations = capped(given...), all = share.groups * share.members;
        if (shape != Shape::Column && iterations <= all) {
            take_one_each(share, iterations);
            return;
        }
        choose_shape(share, SAME<Team, Grid>);
        usize bands = (counts[0] >> tall) + (u32(counts[0]) % stride != 0);
        u32 band = capped(padded(capped(columns)) << tall), fewest = capped(band, bands), each = fewest >> log2_down(all);
        used = share.used_for(fewest), items = fewest;
        if (fewest <= all) return;
        bool is_middling = share.groups == 1 || (is_short && each < 8 * WAVES);
        if (is_middling) {
            // An item for each member, or several if that would leave many without.
            u32 cuts = max(4 * usize(band) <= all || share.groups == 1 ? all / band : 4 * all / band + 1, 1u);
            steps = (bands - 1) / cuts + 1, bands = cuts;
        } else {
            u32 log = is_short ? 3 : min(log2_down(each / (2 * WAVES) | 1), 3u);
            steps = 1u << log, bands = (bands - 1 >> log) + 1;
        }
        items = saturating_mul(padded(columns), saturating_mul(bands, stride));
        if (can_draw && !is_middling) turns.draw_tickets(team, capped((items - 1 >> log2_down(share.members)) + 1));
    }

    // A small nest is over so soon that every instruction here shows.
    __forceinline__ void take_one_each(Share share, u32 iterations) {
        used = share.used_for(iterations), items = iterations, stride = 1;
        u32 rest = share.group * used + rank;
        bool is_inside = rank < used && rest < iterations;
        for (int d = Dimensions - 1; d > 0; d--) fixed[d] = rest % (u32(counts[d]) | !iterations), rest /= u32(counts[d]) | !iterations;
        position = rest, count = is_inside ? rest + 1 : 0;
    }

    __forceinline__ void choose_shape(Share share, bool is_of_grid) {
        columns = counts[1];
        for (int d = 2; d < Dimensions; d++) columns = saturating_mul(columns, counts[d]);
        if (shape == Shape::Column) tall = log2_down(share.members);
        else if (shape == Shape::Crossed) wide = 3 - is_of_grid, tall = 5 - wide;
        else if (columns < LANES && share.members >= LANES) wide = log2_up(u32(columns)), tall = 5 - wide;
        else if (shape == Shape::Patch) wide = 5, tall = 3;
        if (counts[0] >> tall == 0) tall = log2_up(u32(counts[0]) | !counts[0]);
        stride = 1u << tall;
    }

    __forceinline__ usize padded(usize len) const { return saturating_add(len, -len & ((1u << wide) - 1)); }

    __forceinline__ bool enter() {
        usize first = turns.tile * used, item = first + rank;
        if (first >= items) return false;
        if (columns == 0) return true;
        turns.begin();
        usize line = item >> (wide + tall) << wide | (u32(item) & ((1u << wide) - 1));
        usize band = line / padded(columns), column = line - band * padded(columns), len = steps << tall, start = band * len;
        bool is_inside = rank < used && column < columns && start < counts[0];
        position = start + (u32(item >> wide) & (stride - 1)), count = is_inside ? start + min(counts[0] - start, len) : 0;
        for (int d = Dimensions - 1; d > 1; d--) fixed[d] = column % counts[d], column /= counts[d];
        fixed[1] = column;
        return true;
    }

    __forceinline__ void leave() { turns.next(); }
};

}  // namespace rs
