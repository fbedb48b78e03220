package tf

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSplitImportID(t *testing.T) {
	for id, want := range map[string][2]string{
		//nolint:gocritic // The spaces are the test.
		"web": {"", "web"}, " team / web ": {"team", "web"}, "team/a/b": {"team", "a/b"}, "/a/b": {"", "a/b"},
	} {
		project, object, _ := SplitImportID(id)
		assert.Equal(t, want, [2]string{project, object}, id)
	}
}

func FuzzSplitImportID(f *testing.F) {
	f.Add("team/web")
	f.Add(" / ")
	f.Fuzz(func(t *testing.T, id string) {
		project, object, explicit := SplitImportID(id)
		assert.Equal(t, strings.Contains(id, "/"), explicit)
		assert.NotContains(t, project, "/")
		againProject, againObject, _ := SplitImportID(project + "/" + object)
		assert.Equal(t, []string{project, object}, []string{againProject, againObject})
	})
}
