package prefix

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stele-mt/stele/binfmt"
)

func TestValuesReadBackInNearlyTheirEntropy(t *testing.T) {
	const width, count = 20, 40_000
	r := rand.New(rand.NewPCG(1, 1))
	zipf := rand.NewZipf(r, 1.2, 1, 1000)
	for name, draw := range map[string]func(context int) uint64{
		"one value":  func(int) uint64 { return 7 },
		"uniform":    func(int) uint64 { return r.Uint64N(300) },
		"zipf":       func(int) uint64 { return zipf.Uint64() },
		"geometric":  func(int) uint64 { return uint64(r.ExpFloat64() * 3) },
		"by context": func(context int) uint64 { return uint64(100*context) + r.Uint64N(20) },
	} {
		values, counts := make([]uint64, count), []Counts{{}, {}}
		for i := range values {
			values[i] = draw(i % 2)
			counts[i%2][values[i]]++
		}
		var entropy float64
		for i, value := range values {
			entropy -= math.Log2(float64(counts[i%2][value])/(count/2)) / count
		}
		values = append(values, 1<<width-1, 0) // not in the sample
		encoders := Fit(counts, width, 1)
		var stream binfmt.BitWriter
		encoders.Store(&stream)
		start := stream.Len()
		for i, value := range values {
			encoders.In(i%2).Write(&stream, value)
		}
		if size := float64(stream.Len()-start) / count; size > max(entropy+0.3, 1.01) {
			t.Errorf("%s: %.2f bits a value, for an entropy of %.2f", name, size, entropy)
		}
		in := stream.Reader()
		family, ok := Load(&in)
		for i, want := range values {
			if !ok || family.In(i%2).Read(&in) != want {
				t.Fatalf("%s: value %d differs", name, i)
			}
		}
	}
}

func TestMoreValuesThanAListHolds(t *testing.T) {
	const count = 1<<maxSizeBits + 100
	counts := Counts{Unlisted: 5}
	for value := range uint64(count) {
		counts[value] = 2
	}
	encoders := Fit([]Counts{counts}, 17, 1)
	var stream binfmt.BitWriter
	encoders.Store(&stream)
	for value := range uint64(count) {
		encoders[0].Write(&stream, value)
	}
	in := stream.Reader()
	family, ok := Load(&in)
	for want := range uint64(count) {
		if !ok || family[0].Read(&in) != want {
			t.Fatalf("value %d differs", want)
		}
	}
}
