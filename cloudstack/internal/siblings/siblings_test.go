package siblings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func forgets(m *Member) (forgot bool) {
	m.CatchUp(func() { forgot = true })
	return forgot
}

func TestOnlyTheOthersHearOfAChange(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	writer, reader := Join(), Join()
	assert.False(t, forgets(reader))
	for range 2 {
		writer.Announce()
		assert.False(t, forgets(writer))
		assert.True(t, forgets(reader))
		assert.False(t, forgets(reader))
	}
	writer.Leave()
	assert.False(t, forgets(reader))
	reader.Leave()
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAMemberWithoutAFileTrustsNothing(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	m := Join()
	assert.True(t, forgets(m))
	assert.True(t, forgets(m))
}
