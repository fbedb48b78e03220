package api

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReleasesCompareByNumber(t *testing.T) {
	ordered := []Release{"4.9", "4.18.2.5", "4.19", "4.19.1", "4.19.10.0", "4.23.0.0-SNAPSHOT", "24.0"}
	for i, a := range ordered {
		for j, b := range ordered {
			assert.Equal(t, i < j, a.Before(b), "%s before %s", a, b)
		}
	}
}
