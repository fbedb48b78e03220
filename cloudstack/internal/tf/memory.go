package tf

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// A Memory is what refreshes have learned about a resource since its last successful apply. It lives in the private
// part of the state, which the SDK does not offer to resources.
type Memory struct {
	// Drifted names the arguments that have changed outside Terraform.
	Drifted []string `json:"drifted,omitempty"`
	// Imported is set from an import to the first update, and Adoptable holds what [Adopt] was given.
	Imported  bool              `json:"imported,omitempty"`
	Adoptable map[string]string `json:"adoptable,omitempty"`
	// Checked is set for good on an object that was created without any argument that [Ignored] refuses.
	Checked bool `json:"checked,omitempty"`
}

type memoryKey struct{}

// Remember returns a context in which a resource finds its memory.
func Remember(ctx context.Context, m *Memory) context.Context {
	return context.WithValue(ctx, memoryKey{}, m)
}

func memoryOf(ctx context.Context) *Memory {
	if m, ok := ctx.Value(memoryKey{}).(*Memory); ok {
		return m
	}
	return &Memory{}
}

// UnlessDrifted returns a plan's refusal of a change to the arguments, or postpones it if the change puts back one that
// drifted. See [Postpone].
func UnlessDrifted(ctx context.Context, d *schema.ResourceDiff, refusal error, arguments ...string) error {
	drifted := memoryOf(ctx).Drifted
	if refusal == nil || !slices.ContainsFunc(arguments,
		func(name string) bool { return slices.Contains(drifted, name) && Changing(d, name) }) {
		return refusal
	}
	Postpone(ctx, refusal)
	return nil
}

// Postpone shows a refusal as a warning of the plan; the Update has to repeat it. It is for one that no edit of the
// configuration caused. The CLI makes an ordinary plan before every destroy, which an error would block.
func Postpone(ctx context.Context, refusal error) {
	Warn(ctx, "A change made outside Terraform cannot be undone", "Applying this update will fail: %s.", refusal)
}

// Imported reports whether the resource that is being refreshed was imported, and has not been updated since.
func Imported(ctx context.Context) bool { return memoryOf(ctx).Imported }

// Adopt lets a Read name arguments that an import cannot fill. Until the first update, which stores them, the value in
// the configuration is no change: any value for "", and otherwise that one alone. "details.key" names an entry of a
// map. Only the configuration has the value meanwhile, so this does not suit an argument that a Delete needs.
func Adopt(ctx context.Context, arguments map[string]string) {
	if m := memoryOf(ctx); m.Imported {
		m.Adoptable = Merge(m.Adoptable, arguments)
	}
}
