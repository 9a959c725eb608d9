// The methods of slices, and the arithmetic that iterators are reduced to.
#pragma once
#include "integer_methods.cuh"
#include "tiles.cuh"

namespace rs {

template <class T> __forceinline__ usize len(Slice<T> slice) { return slice.len; }
template <class T, usize N> __forceinline__ usize len(const Array<T, N>&) { return N; }

// Stands for any element of a table, in the test before a loop. Unless that is a fixed array, it counts as empty.
template <class T> struct Row {};
template <class T> __forceinline__ Row<T> row(Slice<T>) { return {}; }
template <class T, usize N> __forceinline__ Row<T> row(const Array<T, N>&) { return {}; }
template <class T, usize N> __forceinline__ Row<T> row(Row<Array<T, N>>) { return {}; }
template <class T> __forceinline__ Row<Unit> row(Row<T>) { return {}; }
template <class T, usize N> __forceinline__ usize len(Row<Array<T, N>>) { return N; }
template <class T> __forceinline__ usize len(Row<T>) { return 0; }

template <class T> __forceinline__ bool is_empty(Slice<T> slice) { return slice.len == 0; }
template <class T> __forceinline__ Option<T*> get(Slice<T> slice, usize index) { return index < slice.len ? Option<T*>{&slice[index], true} : Option<T*>{}; }
template <class T> __forceinline__ Option<T*> first(Slice<T> slice) { return get(slice, 0); }
template <class T> __forceinline__ Option<T*> last(Slice<T> slice) { return get(slice, slice.len - 1); }

template <class T, usize N> __forceinline__ Slice<T> as_flattened(Slice<Array<T, N>> slice) {
    return {reinterpret_cast<T*>(slice.start), slice.len * N};
}

template <class T> __forceinline__ void swap(Slice<T> slice, usize a, usize b, Site site) {
    T first = slice.at(a, site);
    slice[a] = slice.at(b, site);
    slice[b] = first;
}

// `mem::swap`.
template <class T> __forceinline__ void exchange(T* a, T* b) {
    T first = *a;
    *a = *b;
    *b = first;
}

template <class Pair, class T> __forceinline__ Pair split_at(Slice<T> slice, usize middle, Site site) {
    if (exits(middle > slice.len)) fail(site, Cause::Middle);
    return {{slice.start, middle}, {slice.start + middle, slice.len - middle}};
}

template <class Pair, class T> __forceinline__ Pair split_at_mut(Slice<T> slice, usize middle, Site site) {
    return split_at<Pair>(slice, middle, site);
}

template <class Team, class T> __forceinline__ void fill(Team&& team, Slice<T> slice, Like<T> value, Site) {
    team.settle(ANYWHERE, 0);
    for (Deal at(team.share(Thread()), slice.len); at.more(); at.next()) slice[at.position] = value;
    team.wrote(ANYWHERE);
}

template <class T> __forceinline__ void copy_dealt(Deal at, Slice<T> to, Slice<T> from) {
    constexpr u32 SLOTS = sizeof(T) <= 8 ? 8 : sizeof(T) <= 32 ? 2 : 1;
    for (; at.more(); at.position += usize(SLOTS) * at.stride) {
        u32 room = capped(at.count - at.position);
        T values[SLOTS] = {};
#pragma unroll
        for (u32 slot = 0; slot < SLOTS; slot++) {
            if (slot * at.stride < room) values[slot] = from[at.position + slot * at.stride];
        }
        issue_loads();
#pragma unroll
        for (u32 slot = 0; slot < SLOTS; slot++) {
            if (slot * at.stride < room) to[at.position + slot * at.stride] = values[slot];
        }
    }
}

template <class Team, class T> __forceinline__ void copy_from_slice(Team&& team, Slice<T> to, Like<Slice<T>> from, Site site) {
    if (from.len != to.len) fail(site, Cause::Lengths, from.len, to.len);
    team.settle(ANYWHERE, 0);
    if constexpr (SAME<Team, Grid&>) {
        for (Stretches dealt(team, team.share(Thread()), 8, to.len); dealt.enter(); dealt.leave()) copy_dealt(dealt, to, from);
    } else if constexpr (SAME<Team, Thread>) {
        for (usize index = 0; index < to.len; index++) to[index] = from[index];
    } else {
        copy_dealt(Deal(team.share(Thread()), to.len), to, from);
    }
    team.wrote(ANYWHERE);
}

// The number of integers in `start..end`.
template <class T> __forceinline__ usize span(T start, Like<T> end) { return start < end ? Unsigned<T>(wrapping_sub(end, start)) : 0; }

// The number in `start..=end`. All 2^64 are counted as one fewer, but a loop over them could not end.
template <class T> __forceinline__ usize span_inclusive(T start, Like<T> end) {
    return start <= end ? saturating_add(span(start, end), 1) : 0;
}

// An adaptor that passes over items could reach the end.
__forceinline__ usize exact_count(usize count, usize span, Site site) {
    if (exits(count == MAX<usize> && span == MAX<usize>)) fail(site, Cause::WholeRange);
    return count;
}

template <class T> __forceinline__ T nth(T start, usize offset) { return wrapping_add(start, T(offset)); }

template <class T, class Sum> __forceinline__ T step_past(T start, usize offset, Sum adding) {
    return overflowing(Option<T>{nth(start, offset + 1), offset < span(start, MAX<T>)}, adding.site, Cause::Add);
}

__forceinline__ usize count_steps(usize len, usize step, Site site) {
    if (step == 0) fail(site, Cause::ZeroStep);
    return div_ceil(len, step, site);
}

__forceinline__ usize count_chunks_exact(usize len, usize size, Site site) {
    if (size == 0) fail(site, Cause::ZeroChunk);
    return len / size;
}

__forceinline__ usize count_chunks(usize len, usize size, Site site) {
    usize whole = count_chunks_exact(len, size, site);
    return whole + (whole * size != len);
}

__forceinline__ usize count_windows(usize len, usize size, Site site) {
    if (size == 0) fail(site, Cause::ZeroWindow);
    return size > len ? 0 : len - size + 1;
}

template <class T, usize N> __forceinline__ usize chunk_size(Array<T, N>*) { return N; }

template <class Pair, class T> __forceinline__ Pair as_chunks(Slice<T> slice, Site site) {
    auto chunks = reinterpret_cast<decltype(Pair()._0.start)>(slice.start);
    usize size = chunk_size(chunks), count = count_chunks_exact(slice.len, size, site);
    return {{chunks, count}, {slice.start + count * size, slice.len - count * size}};
}

template <class Pair, class T> __forceinline__ Pair as_chunks_mut(Slice<T> slice, Site site) { return as_chunks<Pair>(slice, site); }

}  // namespace rs
