package userdata

import (
	"context"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The server keeps CNI configurations in the table of user data, and answers in the same form.
var cniConfigurations = api.ListerOf[cloudstack.UserData](kinds.CNIConfiguration)

// CNIConfiguration is the cloudstack_cni_configuration resource.
func CNIConfiguration() *schema.Resource {
	owner := ownerSchema()
	for _, argument := range owner {
		argument.Description = strings.ReplaceAll(argument.Description, "user data", "configuration")
	}
	return tf.Resource{
		Description: "Commands that install a network plugin in a Kubernetes cluster, in place of the one that comes " +
			"with its version. Name it in a cluster's `cni_configuration_id`.\n\n" +
			"CloudStack can change neither a configuration nor the one that a cluster uses. A plan that replaces the " +
			"configuration therefore replaces those clusters too. To avoid that, add a second configuration.",
		Kind: kinds.CNIConfiguration, Since: map[string]api.Release{"": "4.21"},
		Needs: ownerNeeds,
		Schema: tf.Merge(owner, tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				Description: "Name of the configuration. It must be unique among the owner's CNI configurations and " +
					"user data.",
			},
			"cni_config": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.ValidateUserData),
				DiffSuppressFunc: tf.SameUserData,
				Description: "The content, as plain text or in Base64. CloudStack adds it to the cloud-init " +
					"configuration of the first control node.",
			},
			"params": {
				Type: schema.TypeSet, Optional: true, ForceNew: true,
				Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Check(paramProblem))},
				Description: "Names of the variables in the content. A cluster gives their values in " +
					"`cni_config_details`.",
			},
		}),
		Create: createCNIConfiguration, Read: readCNIConfiguration, Delete: deleteCNIConfiguration,
		Import: importCNIConfiguration, Plan: planUserData, Timeout: timeout,
	}.Build()
}

func createCNIConfiguration(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	content := tf.EncodeUserData(tf.Get[string](d, "cni_config"))
	p := api.SDK.Configuration.NewRegisterCniConfigurationParams(tf.Get[string](d, "name"))
	p.SetCniconfig(content)
	tf.SetGiven(p.SetParams, strings.Join(tf.Strings(d, "params"), ","))
	request := api.Build(api.SDK.Configuration.RegisterCniConfiguration, p).With(owner.Params())
	_, err = tf.Create(api.WithSecrets(ctx, content), d, m,
		api.Creation[cloudstack.UserData]{Kind: cniConfigurations, Request: request})
	if err != nil {
		return err
	}
	return d.Set("project_id", owner.ProjectID)
}

func readCNIConfiguration(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	u, err := tf.Fetch(ctx, d, m, cniConfigurations)
	if err != nil {
		return err
	}
	return tf.Set(d, flattenStored(d, u, "cni_config"))
}

// importCNIConfiguration reads at once, because the CLI writes to its log what the following refresh changes.
func importCNIConfiguration(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(kinds.CNIConfiguration)(ctx, d, m); err != nil {
		return err
	}
	return readCNIConfiguration(ctx, d, m)
}

func deleteCNIConfiguration(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Configuration.NewDeleteCniConfigurationParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.Configuration.DeleteCniConfiguration, p).Repeatable())
}
