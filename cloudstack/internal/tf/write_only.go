package tf

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Secret returns a secret string argument under its name, together with its write-only form NAME_wo and with
// NAME_wo_version. All three are optional, because an import cannot fill them. See [RequireSecret].
func Secret(name string, argument *schema.Schema) Schema {
	stored := *argument
	stored.Type, stored.Required, stored.Optional, stored.Sensitive = schema.TypeString, false, true, true
	stored.Description += fmt.Sprintf(" It is stored in the state, unless you use `%s_wo` instead.", name)
	return Merge(Schema{name: &stored}, WriteOnly(name, argument))
}

// WriteOnly returns only NAME_wo and NAME_wo_version for a secret argument.
func WriteOnly(name string, argument *schema.Schema) Schema {
	return Schema{
		name + "_wo": {
			Type: schema.TypeString, Optional: true, Sensitive: true, WriteOnly: true,
			ValidateDiagFunc: argument.ValidateDiagFunc,
			ConflictsWith:    append([]string{name}, argument.ConflictsWith...),
			Description: fmt.Sprintf("The same as `%s`, but stored in neither the plan nor the state. Terraform "+
				"therefore does not notice a new value until you change `%[1]s_wo_version`. It needs Terraform or "+
				"OpenTofu 1.11 or later.", name),
		},
		name + "_wo_version": {
			Type: schema.TypeInt, Optional: true, ForceNew: argument.ForceNew, ValidateDiagFunc: AtLeast(0),
			RequiredWith: []string{name + "_wo"},
			Description:  fmt.Sprintf("Change this number to send `%s_wo` again.", name),
		},
	}
}

// hasWriteOnly reports whether a secret can move to its write-only form, which takes an update even where every other
// change replaces the resource.
func hasWriteOnly(arguments Schema) bool {
	for _, argument := range arguments {
		if argument.WriteOnly {
			return true
		}
	}
	return false
}

// SecretOf returns a [Secret] in whichever form it is written. It is "" in Read and Delete, which see no configuration.
func SecretOf(d *schema.ResourceData, name string) string {
	return cmp.Or(ConfigOf(d).String(name+"_wo"), ConfigOf(d).String(name))
}

// SecretChanged reports whether an Update has to send a [Secret].
func SecretChanged(d *schema.ResourceData, name string) bool {
	return d.HasChanges(name, name+"_wo_version") && SecretOf(d, name) != ""
}

// RequireSecret refuses the plan of a creation or a replacement that has neither form of a [Secret].
func RequireSecret(d *schema.ResourceDiff, name string) error {
	if config := ConfigOf(d); d.Id() != "" || config.Given(name) || config.Given(name+"_wo") {
		return nil
	}
	return fmt.Errorf("%s is needed to create this resource. Set it, or set %[1]s_wo to keep it out of the state", name)
}

// FlattenSecret is a Read's part in a [Secret]. The value is what the server returned, or "" if it never does. It is
// stored only where the state holds the secret already. After an import, what the configuration says is no change.
func FlattenSecret(ctx context.Context, d *schema.ResourceData, name, value string) Values {
	stored := Get[string](d, name)
	if stored == "" {
		Adopt(ctx, map[string]string{name: "", name + "_wo_version": ""})
		return Values{}
	}
	return Values{name: cmp.Or(value, stored)}
}
