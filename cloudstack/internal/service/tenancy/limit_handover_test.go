package tenancy

import (
	"net/http"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A plan cannot see a rename while the limit's owner is unknown. The CLI does not order the create and the delete, so
// both orders are run here.
func TestRenamedLimitEndsAtItsConfiguredValue(t *testing.T) {
	for name, want := range map[string][]string{"create first": {"2"}, "delete first": {"20", "2"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			limit, written := "2", []string(nil)
			m := &tf.Meta{Client: scripted(t, func(command string, r *http.Request) (int, string) {
				if command == "updateResourceLimit" {
					limit = r.FormValue("max")
					written = append(written, limit)
				}
				return http.StatusOK,
					`"count": 1, "resourcelimit": [{"resourcetype": "0", "projectid": "` + someID + `", "max": ` +
						limit + `}]`
			})}
			old := Limits().Data(&terraform.InstanceState{
				ID: "0-project-" + someID, Attributes: map[string]string{"max": "2", "previous_max": "20"},
				RawState: cty.ObjectVal(map[string]cty.Value{"previous_max": cty.NumberIntVal(20)}),
			})
			renamed := Limits().Data(nil)
			require.NoError(t, tf.Set(renamed, tf.Values{"type": "instance", "project": someID, "max": 2}))
			if name == "delete first" {
				require.NoError(t, deleteLimit(t.Context(), old, m))
			}
			require.NoError(t, createLimit(t.Context(), renamed, m))
			if name == "create first" {
				require.NoError(t, deleteLimit(t.Context(), old, m))
			}
			assert.Equal(t, want, written)
		})
	}
}
