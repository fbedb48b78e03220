package tf

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

type warningsKey struct{}

// CollectWarnings returns a context whose warnings are added to a list.
func CollectWarnings(ctx context.Context, warnings *diag.Diagnostics) context.Context {
	return context.WithValue(ctx, warningsKey{}, warnings)
}

// Warn adds a warning to the running [Operation] or plan. An import has nowhere to show one.
func Warn(ctx context.Context, summary, detailFormat string, args ...any) {
	if warnings, ok := ctx.Value(warningsKey{}).(*diag.Diagnostics); ok {
		*warnings = append(*warnings,
			diag.Diagnostic{Severity: diag.Warning, Summary: summary, Detail: fmt.Sprintf(detailFormat, args...)})
	}
}

// Warning is a warning about an attribute, for [Resource.Validate].
func Warning(path, summary, detail string) diag.Diagnostic {
	attribute, _, _ := strings.Cut(path, ".")
	return diag.Diagnostic{
		Severity: diag.Warning, Summary: summary, Detail: detail, AttributePath: cty.GetAttrPath(attribute),
	}
}

// adapt gives an operation the SDK's signature.
func adapt(operation Operation) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		m, _ := meta.(*Meta)
		defer m.Working()()
		var warnings diag.Diagnostics
		err := operation(CollectWarnings(ctx, &warnings), d, m)
		return append(warnings, diag.FromErr(err)...)
	}
}

// DataSource builds a data source that is not a look-up in a list; package datasource builds those.
func DataSource(description string, attributes Schema, read Operation) *schema.Resource {
	return &schema.Resource{
		Description:        description,
		Schema:             Merge(Schema{"id": ComputedText("ID of the result.")}, attributes),
		ReadWithoutTimeout: adapt(read),
	}
}

// maxListed is how many items a message names.
const maxListed = 10

// Enumerate joins items for a message, and counts those past the tenth.
func Enumerate(items []string) string {
	if len(items) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListed], ", "), len(items)-maxListed)
	}
	return strings.Join(items, ", ")
}

// EnumerateBy is [Enumerate] for items that a function names.
func EnumerateBy[T any](items []T, name func(T) string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return Enumerate(names)
}
