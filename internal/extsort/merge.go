package extsort

import (
	"bufio"
	"bytes"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// run reads one sorted stretch of the scratch file.
type run struct {
	reader *bufio.Reader
	record []byte
}

// advance reads the next record, if there is one.
func (r *run) advance() (bool, error) {
	shared, err := binary.ReadUvarint(r.reader)
	if errors.Is(err, io.EOF) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	rest, err := binary.ReadUvarint(r.reader)
	if err != nil {
		return false, err
	}
	r.record = slices.Grow(r.record[:shared], int(rest))[:shared+rest]
	_, err = io.ReadFull(r.reader, r.record[shared:])
	return err == nil, err
}

type runHeap []*run

func (h *runHeap) Len() int           { return len(*h) }
func (h *runHeap) Less(i, j int) bool { return bytes.Compare((*h)[i].record, (*h)[j].record) < 0 }
func (h *runHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *runHeap) Push(r any)         { *h = append(*h, r.(*run)) }

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func merge(runs []*run, visit func([]byte) error) error {
	var open runHeap
	for _, r := range runs {
		if ok, err := r.advance(); err != nil {
			return err
		} else if ok {
			heap.Push(&open, r)
		}
	}
	for len(open) > 0 {
		if err := visit(open[0].record); err != nil {
			return err
		}
		switch ok, err := open[0].advance(); {
		case err != nil:
			return err
		case ok:
			heap.Fix(&open, 0)
		default:
			heap.Pop(&open)
		}
	}
	return nil
}
