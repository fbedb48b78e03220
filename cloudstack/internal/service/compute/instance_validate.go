package compute

import (
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A problem is what is wrong with an argument, worded to follow its name.
type problem struct{ argument, text string }

// validateInstance takes the place of ConflictsWith, which would also refuse the empty values of generated
// configuration.
func validateInstance(config tf.Config) (found diag.Diagnostics) {
	problems := append(networkProblems(config), imageProblems(config)...)
	for _, pair := range [][2]string{
		{"keypair", "keypairs"}, {"user_data_wo", "user_data"}, {"user_data_wo", "userdata_id"},
		{"properties_wo", "properties"}, {"user_data", "userdata_id"}, {affinityGroups.ids, affinityGroups.names},
		{securityGroups.ids, securityGroups.names},
	} {
		if config.Known(pair[0]) && config.Known(pair[1]) && config.Given(pair[0]) && config.Given(pair[1]) {
			problems = append(problems, problem{pair[0], "conflicts with " + pair[1] + ". Remove one of them"})
		}
	}
	if strings.EqualFold(config.String("boot_mode"), "Secure") && config.Known("uefi") && !config.Bool("uefi") {
		problems = append(problems, problem{"boot_mode", "is Secure, which needs UEFI. Set uefi = true"})
	}
	details := config.StringMap("details")
	for _, dim := range dimensions {
		if own, other := config.Int(dim.argument), number(details[dim.detail]); own != 0 && other != 0 && own != other {
			problems = append(problems, problem{
				dim.argument, "differs from details." + dim.detail + ", which means the same. Remove one of them",
			})
		}
	}
	for _, p := range problems {
		found = append(found, diag.Diagnostic{
			Severity: diag.Error, Summary: p.argument + " " + p.text, AttributePath: cty.GetAttrPath(p.argument),
		})
	}
	return found
}
