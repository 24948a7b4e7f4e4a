package chart

import "math"

// Wide is a number, not negative, with an exponent that cannot underflow. The
// probability of a long sentence is far below the least float64, and sums of
// logarithms would cost an exponential each.
type Wide struct {
	mantissa float64 // from 1/wideLimit up to wideLimit, or 0
	exponent int64   // of wideBase
}

const (
	wideLimit = 0x1p128
	wideBase  = 0x1p256
	logBase   = 256 * math.Ln2
	// zeroExponent is below that of any number, so zero loses every comparison.
	zeroExponent = math.MinInt64 / 4
)

// WideOf returns a normal float32 above 0, all of which fit a mantissa.
func WideOf(x float32) Wide { return Wide{float64(x), 0} }

// WideFromLog returns the number with the given natural logarithm.
func WideFromLog(log float64) Wide {
	if math.IsInf(log, -1) {
		return Scaled{}.Zero()
	}
	exponent := math.Round(log / logBase)
	return Wide{math.Exp(log - exponent*logBase), int64(exponent)}
}

// IsZero reports whether the number is 0.
func (w Wide) IsZero() bool { return w.mantissa == 0 }

// Log returns the natural logarithm of the number.
func (w Wide) Log() float64 { return math.Log(w.mantissa) + float64(w.exponent)*logBase }

// Float returns the nearest float64.
func (w Wide) Float() float64 {
	switch w.exponent {
	case 0:
		return w.mantissa
	case -1:
		return w.mantissa / wideBase
	}
	return math.Ldexp(w.mantissa, 256*int(max(min(w.exponent, 8), -8)))
}

// Scaled is the Semiring of sums and products of Wide numbers.
type Scaled struct{}

// Zero returns 0.
func (Scaled) Zero() Wide { return Wide{0, zeroExponent} }

// Plus returns a + b.
func (Scaled) Plus(a, b Wide) Wide {
	if a.exponent < b.exponent {
		a, b = b, a
	}
	switch a.exponent - b.exponent {
	case 0:
		a.mantissa += b.mantissa
	case 1:
		a.mantissa += b.mantissa / wideBase
	}
	if a.mantissa >= wideLimit {
		return Wide{a.mantissa / wideBase, a.exponent + 1}
	}
	return a
}

// Times returns a * b.
func (s Scaled) Times(a, b Wide) Wide {
	switch product := (Wide{a.mantissa * b.mantissa, a.exponent + b.exponent}); {
	case product.mantissa >= wideLimit:
		return Wide{product.mantissa / wideBase, product.exponent + 1}
	case product.mantissa >= 1/wideLimit:
		return product
	case product.mantissa > 0:
		return Wide{product.mantissa * wideBase, product.exponent - 1}
	}
	return s.Zero()
}
