package binfmt

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
	"github.com/stele-mt/stele/internal/testkit/testdir"
)

func openInPlace(t *testing.T, data []byte) *File {
	f := check.Must(OpenInPlace(testdir.Write(t, "file", string(data)), testFormat()))
	t.Cleanup(func() { check.OK(t, f.Close()) })
	return f
}

func TestBitsReadBack(t *testing.T) {
	var w BitWriter
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 5000 {
		width := uint(i % (MaxWidth + 1))
		w.Uint(r.Uint64N(1<<width), width)
		w.Count(r.IntN(1 << (i % 31)))
	}
	in := w.Reader()
	r = rand.New(rand.NewPCG(1, 1))
	for i := range 5000 {
		width := uint(i % (MaxWidth + 1))
		if in.Uint(width) != r.Uint64N(1<<width) || in.Count() != r.IntN(1<<(i%31)) {
			t.Fatalf("pair %d differs", i)
		}
	}
	if in.At != w.Len() {
		t.Errorf("read %d bits of %d", in.At, w.Len())
	}
	if in.At += 100; in.Uint(MaxWidth) != 0 || in.Count() < 0 {
		t.Error("there are bits past the end")
	}
}

func TestPackedAgreesWithASlice(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, size := range [][2]uint{{1, 0}, {1, 9}, {7, 3}, {17, 20_000}, {MaxWidth, 5000}} {
		want := make([]uint64, size[1])
		for i := range want {
			want[i] = r.Uint64N(1 << size[0])
		}
		f := openInPlace(t, container(t, func(w *Writer) { w.WritePacked("a", size[0], slices.Values(want)) }))
		packed := f.Packed("a")
		for i := range want {
			if got := packed.Get(uint64(i)); got != want[i] {
				t.Fatalf("%v: element %d is %d, want %d", size, i, got, want[i])
			}
		}
		check.OK(t, f.Err())
		if packed.Get(uint64(len(want))); packed.Len() != int64(len(want)) || !errors.Is(f.Err(), ErrDamaged) {
			t.Errorf("%v: past the end of %d elements: %v", size, packed.Len(), f.Err())
		}
	}
}

func TestPackedElementIsCheckedWhereverItLies(t *testing.T) {
	const count, width = 3000, 43
	sound := container(t, func(w *Writer) { w.WritePacked("a", width, slices.Values(make([]uint64, count))) })
	for _, at := range []int{blockSize - 1, blockSize, 2 * blockSize} {
		data := slices.Clone(sound)
		data[at] = 0xff
		f := openInPlace(t, data)
		packed := f.Packed("a")
		for i := range uint64(count) {
			if packed.Get(i) != 0 {
				t.Fatalf("element %d shows the damage at byte %d", i, at)
			}
		}
		if !errors.Is(f.Err(), ErrDamaged) {
			t.Errorf("damage at byte %d goes unnoticed", at)
		}
	}
}

func TestRecordsAgreeWithASlice(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, count := range []int{0, 1, groupSize, 3000} {
		var stream BitWriter
		ends := make([]uint64, count)
		for i := range ends {
			for range r.IntN(2) * r.IntN(1+i%500) {
				stream.Uint(r.Uint64N(8), 3)
			}
			ends[i] = stream.Len()
		}
		want := stream.Reader()
		f := openInPlace(t, container(t, func(w *Writer) {
			records := w.Records("a")
			records.Add(want, ends)
			records.Finish()
		}))
		records := f.Records("a")
		for i := range ends {
			start, end := records.Range(uint32(i))
			if end-start != ends[i]-want.At || !records.Check(start, end) {
				t.Fatalf("record %d lies from %d to %d", i, start, end)
			}
			for got := records.Unchecked(start); got.At < end; {
				if got.Uint(3) != want.Uint(3) {
					t.Fatalf("record %d differs", i)
				}
			}
		}
		if f.Err() != nil || !records.Holds(int64(count)) || records.Holds(int64(count+groupSize)) {
			t.Errorf("%d records: %v", count, f.Err())
		}
	}
}
