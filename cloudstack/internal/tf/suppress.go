package tf

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/structure"
)

// SameJSON suppresses a diff in the layout of a JSON document. Generated configuration writes any text that looks like
// one with jsonencode, which respells it.
func SameJSON(_, old, planned string, _ *schema.ResourceData) bool {
	a, invalidOld := structure.NormalizeJsonString(old)
	b, invalidNew := structure.NormalizeJsonString(planned)
	return strings.ContainsAny(old, "{[") && invalidOld == nil && invalidNew == nil && a == b
}

// IgnoreCase suppresses a diff in letter case.
func IgnoreCase(_, old, planned string, _ *schema.ResourceData) bool {
	return old != "" && strings.EqualFold(old, planned)
}

// AfterCreation suppresses every diff of an existing resource, for an argument that is no property of the object.
func AfterCreation(_, _, _ string, d *schema.ResourceData) bool { return d.Id() != "" }
