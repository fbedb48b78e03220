package rules

import (
	"runtime"
	"sync"
	"weak"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// SuppressWhen hides the whole diff of a repeated block when same holds. The SDK asks about every attribute of every
// block, so the answer is worked out once per plan.
func SuppressWhen(same func(*schema.ResourceData) bool) schema.SchemaDiffSuppressFunc {
	var answers sync.Map
	return func(_, _, _ string, d *schema.ResourceData) bool {
		key := weak.Make(d)
		answer, known := answers.Load(key)
		if !known {
			answer = same(d)
			answers.Store(key, answer)
			runtime.AddCleanup(d, func(key weak.Pointer[schema.ResourceData]) { answers.Delete(key) }, key)
		}
		return answer == true
	}
}
