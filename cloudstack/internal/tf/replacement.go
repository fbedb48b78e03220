package tf

import "context"

type replacedKey struct{}

// InPlaceOf returns the context for the plan of an object that replaces the one with this ID.
func InPlaceOf(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, replacedKey{}, id)
}

// Replaces returns the ID of the object that the planned creation replaces, or "" for a plain creation or an update.
func Replaces(ctx context.Context) string {
	id, _ := ctx.Value(replacedKey{}).(string)
	return id
}

type recreatingKey struct{}

// BeforeRecreation returns the context for a Delete that [Recreating] describes.
func BeforeRecreation(ctx context.Context) context.Context {
	return context.WithValue(ctx, recreatingKey{}, true)
}

// Recreating reports whether this Delete is the first half of a -replace, in which no argument forces the replacement.
func Recreating(ctx context.Context) bool { return ctx.Value(recreatingKey{}) != nil }

type successorKey struct{}

// WithSuccessor returns the context for a Delete that [Successor] describes.
func WithSuccessor(ctx context.Context, config Config) context.Context {
	return context.WithValue(ctx, successorKey{}, config)
}

// Successor returns the configuration of the object that will be created after this Delete of a tainted resource, as
// far as the plan knew it. It is empty for any other Delete, and unless the resource sets [Resource.Resumes].
func Successor(ctx context.Context) Config {
	config, _ := ctx.Value(successorKey{}).(Config)
	return config
}
