package acctest

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Check compares some attributes of one object in the state. "" stands for null, or for a key that a map lacks. A path
// that the object cannot have fails the test, since it would be null whatever the provider did.
func (w *Workdir) Check(address string, want Attributes) {
	w.t.Helper()
	object, found := w.objects()[address]
	require.True(w.t, found, "%s is not in the state", address)
	stored, got := flatten(object), Attributes{}
	for path := range want {
		got[path] = stored[path]
		if _, set := stored[path]; !set && !hasPath(object, path) && (address != "output" || !w.declaresOutput(path)) {
			w.t.Errorf("%s has no %s. Check the spelling. For an absent block, compare NAME.#", address, path)
		}
	}
	assert.Equal(w.t, want, got, address)
}

// declaresOutput is needed because the state leaves out an output that is null.
func (w *Workdir) declaresOutput(name string) bool {
	return strings.Contains(ReadFile(w.t, w.Dir, "main.tf"), "output "+strconv.Quote(name))
}

// hasPath reports whether the path names an attribute of the block, a key of one of its maps, or a length.
func hasPath(block map[string]any, path string) bool {
	name, rest, nested := strings.Cut(path, ".")
	value, declared := block[name]
	if !declared || !nested {
		// A list or a map has no value of its own.
		return declared && value == nil
	}
	switch typed := value.(type) {
	case nil:
		return !strings.HasPrefix(rest, "0.")
	case map[string]any:
		return rest != "#"
	case []any:
		position, inner, _ := strings.Cut(rest, ".")
		index, err := strconv.Atoi(position)
		if err != nil || index < 0 || index >= len(typed) {
			return false
		}
		item, _ := typed[index].(map[string]any)
		return hasPath(item, inner)
	}
	return false
}

// Check compares some fields of a row from the server. "" stands for absent too. A field that no reply of the simulator
// has fails the test, since it would be absent whatever the provider did.
func (c *Cloud) Check(row Row, want Attributes) {
	c.t.Helper()
	known, err := replyFields()
	require.NoError(c.t, err)
	sent, got := flatten(row), Attributes{}
	for path := range want {
		got[path] = sent[path]
		field, _, _ := strings.Cut(path, ".")
		if _, present := row[field]; !present && !known[field] {
			c.t.Errorf("no reply of the simulator has a field %s. Check the spelling", field)
		}
	}
	assert.Equal(c.t, want, got)
}

// replyFields returns the JSON names in the simulator's source.
var replyFields = sync.OnceValues(func() (map[string]bool, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	files, err := filepath.Glob(filepath.Join(root, "cloudstack", "internal", "simulator", "*.go"))
	names, tag := map[string]bool{}, regexp.MustCompile(`json:"(\w+)`)
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for _, match := range tag.FindAllSubmatch(source, -1) {
			names[string(match[1])] = true
		}
	}
	return names, err
})
