package tf

import (
	"context"
	"sync"
)

// Withheld is a [Resource.LongSet] on its way past the SDK, whose time grows with the square of the number of blocks.
// During a refresh or a plan, [StateOf] and [Set] use it in place of the SDK's own copy, which lacks blocks.
type Withheld struct {
	// Name is that of the set.
	Name string
	// State is the prior state with all its blocks.
	State Config
	// Blocks is what the refresh has stored, if Stored is true.
	Blocks []Values
	Stored bool
}

type withheldKey struct{}

// Withhold returns a context in which a resource finds the blocks that the SDK was not given.
func Withhold(ctx context.Context, w *Withheld) context.Context {
	return context.WithValue(ctx, withheldKey{}, w)
}

// withheld maps the ResourceData or ResourceDiff of each running operation to its *Withheld, if it has one.
var withheld sync.Map

// reveal ties the context's withheld blocks to d, until the returned function is called.
func reveal(ctx context.Context, d stateHolder) (done func()) {
	if w, ok := ctx.Value(withheldKey{}).(*Withheld); ok {
		withheld.Store(d, w)
	}
	return func() { withheld.Delete(d) }
}

// withheldFrom returns nil if d has all its blocks.
func withheldFrom(d stateHolder) *Withheld {
	entry, _ := withheld.Load(d)
	w, _ := entry.(*Withheld)
	return w
}
