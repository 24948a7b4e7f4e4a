package chart

import "math"

// Queue is a max-heap of ids by score. Of two equal scores, the lower id comes first.
type Queue []uint64

// Priority packs a score and an id so that comparing two as integers orders them as a Queue does.
func Priority(score float32, id int32) uint64 {
	bits := math.Float32bits(score + 0) // -0 becomes 0
	bits ^= uint32(int32(bits)>>31) | 1<<31
	return uint64(bits)<<32 | uint64(^uint32(id))
}

// IDOf returns the id in a Priority.
func IDOf(priority uint64) int32 { return int32(^uint32(priority)) }

// Push adds an id.
func (q *Queue) Push(score float32, id int32) {
	heap := append(*q, 0)
	*q = heap
	heap.raise(len(heap)-1, Priority(score, id))
}

func (q Queue) raise(at int, priority uint64) {
	for at > 0 && q[(at-1)/2] < priority {
		q[at] = q[(at-1)/2]
		at = (at - 1) / 2
	}
	q[at] = priority
}

// Pop removes and returns the best id.
func (q *Queue) Pop() int32 {
	heap := *q
	best, size := heap[0], len(heap)-1
	last := heap[size]
	heap[size] = 0 // so that a lone child needs no test
	// Sink the hole to a leaf with no branch to mispredict, then raise the last entry into it.
	hole := 0
	for child := 1; child < size; child = 2*hole + 1 {
		var right int
		if heap[child+1] > heap[child] {
			right = 1
		}
		heap[hole], hole = heap[child+right], child+right
	}
	heap.raise(hole, last)
	*q = heap[:size]
	return IDOf(best)
}
