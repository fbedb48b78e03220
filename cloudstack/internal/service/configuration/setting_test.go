package configuration

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestValuesAreComparedAsTheServerReadsThem(t *testing.T) {
	for _, c := range []struct {
		valueType, a, b string
		same            bool
	}{
		{"Decimal", "4.0", "4", true}, {"Range", "1.0E-4", "0.0001", true}, {"Decimal", "1.5", "1.51", false},
		{"Number", "8", " 08\n", true}, {"Number", "9223372036854775807", "9223372036854775806", false},
		{"Boolean", "true", "True", true}, {"String", "a", "A", false}, {"String", "4.1", "4.10", false},
		{"String", "", "null", true}, {"", "4.0", "4", true}, {"", "Kvm", "KVM", false},
	} {
		assert.Equal(t, c.same, sameValue(c.valueType, c.a, c.b), "%+v", c)
	}
}
