package extsort

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

func randomRecords(n, maxLength, alphabet int) [][]byte {
	random := rand.New(rand.NewPCG(uint64(n), uint64(alphabet)))
	records := make([][]byte, n)
	for i := range records {
		records[i] = make([]byte, random.IntN(maxLength+1))
		for j := range records[i] {
			records[i][j] = byte(random.IntN(alphabet))
		}
	}
	return records
}

func TestAgreesWithSortingInMemory(t *testing.T) {
	for _, records := range [][][]byte{
		nil, randomRecords(20000, 30, 256), randomRecords(20000, 30, 2), randomRecords(3000, 40, 1),
		append(randomRecords(4, 3*maxChunk, 256), randomRecords(100, 3, 3)...),
	} {
		want := slices.SortedFunc(slices.Values(records), bytes.Compare)
		for i, memory := range []int64{0, 100 << 10, 1 << 30, 1 << 30} {
			dir := t.TempDir()
			sorter := New(dir, memory)
			sorter.Threads = i % 2 * 3
			for _, record := range records {
				check.OK(t, sorter.Add(record))
			}
			for range 2 {
				var got [][]byte
				err := sorter.Each(func(record []byte) error { got = append(got, bytes.Clone(record)); return nil })
				if err != nil || !slices.EqualFunc(got, want, bytes.Equal) {
					t.Fatalf("%d records in %d bytes: wrong order, or error %v", len(records), memory, err)
				}
			}
			sorter.Close()
			if left, _ := os.ReadDir(dir); len(left) > 0 {
				t.Errorf("left %v behind", left)
			}
		}
	}
}

func TestReportsAFolderItCannotUse(t *testing.T) {
	sorter := New(filepath.Join(t.TempDir(), "missing"), 0)
	defer sorter.Close()
	var err error
	for i := 0; i < minMemory && err == nil; i++ {
		err = sorter.Add([]byte("record"))
	}
	if !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkSort(b *testing.B) {
	records := randomRecords(2_000_000, 60, 16)
	for name, memory := range map[string]int64{"memory": 1 << 30, "disk": 16 << 20} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				sorter := New(b.TempDir(), memory)
				for _, record := range records {
					if err := sorter.Add(record); err != nil {
						b.Fatal(err)
					}
				}
				if err := sorter.Each(func([]byte) error { return nil }); err != nil {
					b.Fatal(err)
				}
				sorter.Close()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(records)), "ns/record")
		})
	}
}
