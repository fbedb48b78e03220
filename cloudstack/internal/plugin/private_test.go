package plugin

import (
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func TestMemoryKeepsItsStoredFormat(t *testing.T) {
	const stored = `{"cloudstack":{"drifted":["size"],"imported":true,"adoptable":{"url":""},"checked":true},
		"schema_version":"1"}`
	m := openPrivate([]byte(stored)).memory()
	assert.Equal(t, &tf.Memory{
		Drifted: []string{"size"}, Imported: true, Adoptable: map[string]string{"url": ""}, Checked: true,
	}, m)
	written, err := withEntries([]byte(`{"schema_version":"1"}`), m, "")
	require.NoError(t, err)
	assert.JSONEq(t, stored, string(written))
}

func TestForgettingLeavesOnlyTheSDKsEntries(t *testing.T) {
	planned, err := withEntries([]byte(`{"schema_version":"1"}`), &tf.Memory{Imported: true}, "old")
	require.NoError(t, err)
	assert.Equal(t, "old", openPrivate(planned).priorID())
	applied, err := withEntries(planned, &tf.Memory{}, "")
	require.NoError(t, err)
	assert.JSONEq(t, `{"schema_version":"1"}`, string(applied))
}

func TestForeignPrivateStateIsLeftAlone(t *testing.T) {
	for _, foreign := range []string{"", "null", `{".import_before_read":"dHJ1ZQ=="}`, "not JSON"} {
		m := openPrivate([]byte(foreign)).memory()
		assert.Equal(t, &tf.Memory{}, m, foreign)
		written, err := withEntries([]byte(foreign), m, "")
		require.NoError(t, err)
		assert.Equal(t, foreign, string(written))
	}
}

func TestDriftIsAChangeOfAKnownArgument(t *testing.T) {
	attributes := tf.Schema{
		"name": {Required: true}, "note": {Optional: true}, "size": {Optional: true, Computed: true},
		"state": {Computed: true},
	}
	null, text := cty.NullVal(cty.String), cty.StringVal
	state := func(name, note, size, status cty.Value) map[string]cty.Value {
		return map[string]cty.Value{"name": name, "note": note, "size": size, "state": status}
	}
	after := state(text("a"), text(""), text("20"), text("Stopped"))
	for name, c := range map[string]struct {
		before map[string]cty.Value
		want   []string
	}{
		"a changed argument": {
			state(text("b"), text("x"), text("10"), text("Running")), []string{"earlier", "name", "note", "size"},
		},
		"a computed attribute": {state(text("a"), null, text("20"), text("Running")), []string{"earlier"}},
		"a first value":        {state(text("a"), null, null, null), []string{"earlier"}},
		"an import":            {state(null, text("x"), text("10"), null), []string{"earlier"}},
	} {
		m := &tf.Memory{Drifted: []string{"earlier"}}
		noteDrift(m, attributes, c.before, after)
		assert.Equal(t, c.want, m.Drifted, name)
	}
}

func TestAdoptionTakesOnlyWhatReadOffered(t *testing.T) {
	null, text := cty.NullVal(cty.String), cty.StringVal
	prior := map[string]cty.Value{
		"any": null, "same": null, "other": null, "unknown": null, "unlisted": null,
		"tags": cty.MapVal(map[string]cty.Value{"own": text("1")}),
	}
	config := map[string]cty.Value{
		"any": text("x"), "same": text("x"), "other": text("y"), "unknown": cty.UnknownVal(cty.String),
		"unlisted": text("x"),
		"tags":     cty.MapVal(map[string]cty.Value{"env": text("prod"), "team": text("b")}),
	}
	offered := map[string]string{
		"any": "", "same": "x", "other": "x", "unknown": "", "tags.env": "prod", "tags.team": "a",
	}
	assert.Equal(t, map[string]cty.Value{
		"any": text("x"), "same": text("x"), "other": null, "unknown": null, "unlisted": null,
		"tags": cty.MapVal(map[string]cty.Value{"own": text("1"), "env": text("prod")}),
	}, withAdopted(prior, config, offered))
}
