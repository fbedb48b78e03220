// Package settings turns the provider block, the environment and a CloudMonkey file into a configured provider.
package settings

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Schema returns the provider's arguments. They have no defaults here, because [Configure] must see what was written.
func Schema() tf.Schema {
	arguments := tf.Merge(connectionSchema(), requestSchema(), tf.Schema{"project": {
		Type:        schema.TypeString,
		Description: "Name or ID of the project for every resource and data source that does not name its own.",
	}})
	for name, argument := range arguments {
		argument.Optional = true
		argument.Description += " You can also set it with `" + variableOf(name) + "`."
	}
	direct := []string{"api_url", "api_key", "secret_key"}
	return tf.Merge(arguments, tagSchema(), tf.Schema{
		"config": {
			Type: schema.TypeString, Optional: true, ConflictsWith: direct,
			Description: "Path of a CloudMonkey file that holds the URL and the keys. " +
				"If you set only `profile`, the file `" + defaultConfigFile + "` is read.",
		},
		"profile": {
			Type: schema.TypeString, Optional: true, ConflictsWith: direct,
			Description: "The section of the CloudMonkey file to use. Defaults to the file's own `profile` setting.",
		},
	})
}

func connectionSchema() tf.Schema {
	file := []string{"config", "profile"}
	return tf.Schema{
		"api_url": {
			Type: schema.TypeString, ConflictsWith: file,
			Description: "URL of the API, such as `https://cloud.example.com/client/api`.",
		},
		"api_key": {
			Type: schema.TypeString, ConflictsWith: file, Sensitive: true, Description: "The API key of your user.",
		},
		"secret_key": {
			Type: schema.TypeString, ConflictsWith: file, Sensitive: true, Description: "The secret key of your user.",
		},
		"ca_file": {
			Type:        schema.TypeString,
			Description: "Path of a PEM file with certificates to trust, in addition to those of the system.",
		},
		"insecure": {
			Type: schema.TypeBool,
			Description: "Whether to skip the check of the server's TLS certificate. Defaults to `false`, " +
				"or to `true` if the CloudMonkey file has `verifycert = false`.",
		},
		"http_get_only": {
			Type:        schema.TypeBool,
			Description: "Whether to send every request as a GET instead of a POST. Defaults to `false`.",
		},
	}
}

func requestSchema() tf.Schema {
	return tf.Schema{
		"timeout": {
			Type: schema.TypeInt, ValidateDiagFunc: tf.Between(1, maxSeconds),
			Description: "How many seconds a create, update or delete may take, for resources without a `timeouts` " +
				"block. Defaults to each resource's own limit, which is at least 900 seconds.",
		},
		"request_timeout": {
			Type: schema.TypeInt, ValidateDiagFunc: tf.Between(1, maxSeconds),
			Description: "How many seconds to wait for the reply to one request. Defaults to 60.",
		},
		"max_retries": {
			Type: schema.TypeInt, ValidateDiagFunc: tf.Between(0, maxRetries),
			Description: "How many times a failed request is sent again. A request that changes something is sent " +
				"again only if that is safe. Defaults to 5, and to 10 after an apply has made its first change.",
		},
		"max_requests_per_second": {
			Type:        schema.TypeFloat,
			Description: "The highest number of requests to send in one second. Defaults to 0, which means no limit.",
		},
		"shared_reads": {
			Type: schema.TypeBool,
			Description: "Whether to refresh many objects of one kind with one list request, instead of one request " +
				"for each. Data sources then share their lists too. Defaults to `true`.",
		},
	}
}

func tagSchema() tf.Schema {
	text := &schema.Schema{Type: schema.TypeString}
	word := &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(nil)}
	return tf.Schema{
		"default_tags": {
			Type: schema.TypeList, Optional: true, MaxItems: 1,
			Description: "Tags that are added to every resource that has the attribute `tags_all`.",
			Elem: &schema.Resource{Schema: tf.Schema{"tags": {
				Type: schema.TypeMap, Elem: text, Optional: true, ValidateDiagFunc: tf.ValidateTags,
				Description: "The tags. If a resource's own `tags` have the same key, their value is used.",
			}}},
		},
		"ignore_tags": {
			Type: schema.TypeList, Optional: true, MaxItems: 1,
			Description: "Tags that other systems manage. The provider neither reads nor changes them.",
			Elem: &schema.Resource{Schema: tf.Schema{
				"keys": {
					Type: schema.TypeSet, Elem: word, Optional: true,
					Description: "Keys of the tags to ignore. Letter case does not matter.",
				},
				"key_prefixes": {
					Type: schema.TypeSet, Elem: word, Optional: true,
					Description: "A tag is ignored if its key begins with one of these. Letter case does not matter.",
				},
			}},
		},
	}
}
