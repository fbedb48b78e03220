package objectstorage

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBucketNames(t *testing.T) {
	for _, name := range []string{"abc", "sets.2031-a", strings.Repeat("a", 63)} {
		assert.Empty(t, bucketNameProblem(name), name)
	}
	for _, name := range []string{"ab", "Sets", "a_b", "a..b", "a-.b", "-ab", "10.0.0.1", strings.Repeat("a", 64)} {
		assert.NotEmpty(t, bucketNameProblem(name), name)
	}
}
