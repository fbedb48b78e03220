package tf

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A memory is what refreshes have learned about a resource since its last successful apply. It lives in the private
// part of the state, which the SDK does not offer to resources.
type memory struct {
	// Drifted names the arguments that have changed outside Terraform.
	Drifted []string `json:"drifted,omitempty"`
	// Imported is set from an import to the first update, and Adoptable holds what [Adopt] was given.
	Imported  bool              `json:"imported,omitempty"`
	Adoptable map[string]string `json:"adoptable,omitempty"`

	postponed []error
}

type memoryKey struct{}

func memoryOf(ctx context.Context) *memory {
	if m, ok := ctx.Value(memoryKey{}).(*memory); ok {
		return m
	}
	return &memory{}
}

// UnlessDrifted returns a plan's refusal of a change to the arguments, or postpones it if the change puts back one that
// drifted. See [Postpone].
func UnlessDrifted(ctx context.Context, d *schema.ResourceDiff, refusal error, arguments ...string) error {
	drifted := memoryOf(ctx).Drifted
	if refusal == nil || !slices.ContainsFunc(arguments, func(name string) bool { return slices.Contains(drifted, name) && Changing(d, name) }) {
		return refusal
	}
	Postpone(ctx, refusal)
	return nil
}

// Postpone shows a refusal as a warning of the plan; the Update has to repeat it. It is for one that no edit of the
// configuration caused. The CLI makes an ordinary plan before every destroy, which an error would block.
func Postpone(ctx context.Context, refusal error) {
	m := memoryOf(ctx)
	m.postponed = append(m.postponed, refusal)
}

// Imported reports whether the resource that is being refreshed was imported, and has not been updated since.
func Imported(ctx context.Context) bool { return memoryOf(ctx).Imported }

// Adopt lets a Read name arguments that an import cannot fill. Until the first update, which stores them, the value in
// the configuration is no change: any value for "", and otherwise that one alone. "details.key" names an entry of a map.
// Only the configuration has the value meanwhile, so this does not suit an argument that a Delete needs.
func Adopt(ctx context.Context, arguments map[string]string) {
	if m := memoryOf(ctx); m.Imported {
		m.Adoptable = Merge(m.Adoptable, arguments)
	}
}

const privateKey = "cloudstack"

// recall is empty for private state that another provider wrote.
func recall(private []byte) *memory {
	var entries map[string]json.RawMessage
	m := &memory{}
	if json.Unmarshal(private, &entries) == nil {
		_ = json.Unmarshal(entries[privateKey], m)
	}
	return m
}

// storeIn returns the private state with the memory beside the SDK's own entries.
func (m *memory) storeIn(private []byte) ([]byte, error) {
	var entries map[string]json.RawMessage
	if len(private) > 0 {
		if err := json.Unmarshal(private, &entries); err != nil {
			return nil, err
		}
	}
	if len(m.Drifted) == 0 && !m.Imported {
		if entries[privateKey] == nil {
			return private, nil
		}
		delete(entries, privateKey)
		return json.Marshal(entries)
	}
	own, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	return json.Marshal(Merge(entries, map[string]json.RawMessage{privateKey: own}))
}

// noteDrift leaves out what a refresh fills in for the first time, after an import or in the official provider's state.
func (m *memory) noteDrift(attributes Schema, before, after map[string]cty.Value) {
	var drifted []string
	for name, attribute := range attributes {
		old, now := Config{before[name]}, Config{after[name]}
		switch {
		case attribute.Required && !old.Has(""):
			return
		case !attribute.Required && !attribute.Optional, attribute.Computed && !old.Has(""):
		case (old.Given("") || now.Given("")) && (!old.Has("") || !now.Has("") || !old.value.RawEquals(now.value)):
			drifted = append(drifted, name)
		}
	}
	m.Drifted = slices.Compact(slices.Sorted(slices.Values(append(m.Drifted, drifted...))))
}
