package lm

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func FuzzParseScore(f *testing.F) {
	for _, text := range []string{"-0.0", "-1.", "-1.5e-3", "-1.2.3", "-9.99999999999999", "-.5", "0", "-inf", "-a.5", "-1.0_0"} {
		f.Add(text)
	}
	f.Fuzz(checkParseScore)
}

func checkParseScore(t *testing.T, text string) {
	got, err := parseScore([]byte(text))
	want, wantErr := strconv.ParseFloat(text, 32)
	if math.Float64bits(got) != math.Float64bits(want) || (err == nil) != (wantErr == nil) {
		t.Fatalf("%q gives %v, %v; want %v, %v", text, got, err, want, wantErr)
	}
}

func TestScoresNearHalfwayParseAsInStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 50_000 {
		value := -10 * r.Float32()
		halfway := (float64(value) + float64(math.Nextafter32(value, -20))) / 2
		checkParseScore(t, strconv.FormatFloat(halfway, 'f', 1+r.IntN(16), 64))
	}
}
