// Package settings turns the provider block, the environment and a CloudMonkey file into a configured provider.
package settings

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Schema returns the provider's arguments. They have no defaults here, because [Configure] must see what was written.
func Schema() tf.Schema {
	direct, file := []string{"api_url", "api_key", "secret_key"}, []string{"config", "profile"}
	arguments := tf.Schema{
		"api_url":    {Type: schema.TypeString, ConflictsWith: file, Description: "URL of the API, such as `https://cloud.example.com/client/api`."},
		"api_key":    {Type: schema.TypeString, ConflictsWith: file, Sensitive: true, Description: "API key."},
		"secret_key": {Type: schema.TypeString, ConflictsWith: file, Sensitive: true, Description: "Secret key."},
		"ca_file":    {Type: schema.TypeString, Description: "PEM file of certificates to trust beside the system's."},
		"insecure":   {Type: schema.TypeBool, Description: "Skip the check of the server's TLS certificate. Defaults to `false`, or to the opposite of the CloudMonkey file's `verifycert`."},
		"project":    {Type: schema.TypeString, Description: "Name or ID of the project for resources and data sources that name none."},
		"http_get_only": {
			Type: schema.TypeBool, Description: "Send every request as a GET instead of a POST. Defaults to `false`.",
		},
		"timeout": {
			Type: schema.TypeInt, ValidateDiagFunc: tf.AtLeast(1),
			Description: "Seconds that a create, update or delete may wait for jobs, where the resource has no `timeouts` block. Defaults to the resource's own limit, which is at least 900.",
		},
		"request_timeout": {
			Type: schema.TypeInt, ValidateDiagFunc: tf.AtLeast(1), Description: "Seconds to wait for the reply to one request. Defaults to 60.",
		},
		"max_retries": {
			Type: schema.TypeInt, ValidateDiagFunc: tf.AtLeast(0),
			Description: "How often to repeat a failed read, or a write that cannot have run or is harmless to repeat. Defaults to 5, and to 10 once an apply has changed something.",
		},
		"max_requests_per_second": {Type: schema.TypeFloat, Description: "Limit on the rate of requests. Defaults to 0, no limit."},
		"shared_reads": {
			Type: schema.TypeBool, Description: "Refresh many objects of one kind from one listing instead of one request each. Defaults to `true`.",
		},
	}
	for name, argument := range arguments {
		argument.Optional = true
		argument.Description += " Environment: `" + variableOf(name) + "`."
	}
	return tf.Merge(arguments, tagSchema(), tf.Schema{
		"config": {
			Type: schema.TypeString, Optional: true, ConflictsWith: direct,
			Description: "CloudMonkey file to take the URL and the keys from. Defaults to `" + defaultConfigFile + "` if `profile` is set.",
		},
		"profile": {
			Type: schema.TypeString, Optional: true, ConflictsWith: direct,
			Description: "Section of the CloudMonkey file. Defaults to the file's own `profile` setting.",
		},
	})
}

func tagSchema() tf.Schema {
	text := &schema.Schema{Type: schema.TypeString}
	word := &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(nil)}
	return tf.Schema{
		"default_tags": {
			Type: schema.TypeList, Optional: true, MaxItems: 1, Description: "Tags for every resource that has `tags_all`.",
			Elem: &schema.Resource{Schema: tf.Schema{
				"tags": {Type: schema.TypeMap, Elem: text, Optional: true, ValidateDiagFunc: tf.ValidateTags, Description: "The tags. A resource's own `tags` win over them."},
			}},
		},
		"ignore_tags": {
			Type: schema.TypeList, Optional: true, MaxItems: 1, Description: "Tags that other systems own. They are neither read nor changed.",
			Elem: &schema.Resource{Schema: tf.Schema{
				"keys":         {Type: schema.TypeSet, Elem: word, Optional: true, Description: "Whole keys, in any letter case."},
				"key_prefixes": {Type: schema.TypeSet, Elem: word, Optional: true, Description: "Beginnings of keys, in any letter case."},
			}},
		},
	}
}
