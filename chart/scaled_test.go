package chart_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stele-mt/stele/chart"
)

func TestScaledAgreesWithLogarithms(t *testing.T) {
	var s chart.Scaled
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		a := -r.Float64() * math.Pow(10, 4*r.Float64())
		b := a + r.NormFloat64()*math.Pow(10, 3*r.Float64())
		x, y := chart.WideFromLog(a), chart.WideFromLog(b)
		for name, c := range map[string][2]float64{
			"sum":       {s.Plus(x, y).Log(), max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b)))},
			"product":   {s.Times(x, y).Log(), a + b},
			"plus zero": {s.Plus(s.Times(s.Zero(), y), x).Log(), a},
			"float":     {x.Float(), math.Exp(a)},
		} {
			if !(math.Abs(c[0]-c[1]) <= 1e-9) {
				t.Fatalf("%s of e^%v and e^%v: got %v, want %v", name, a, b, c[0], c[1])
			}
		}
	}
}
