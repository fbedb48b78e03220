package tf

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// withSecrets returns a context whose errors and logs hide the values of all sensitive and write-only attributes.
func (r Resource) withSecrets(ctx context.Context, objects ...Config) context.Context {
	var secrets []string
	for _, object := range objects {
		secrets = append(secrets, secretsOf(r.Schema, object)...)
	}
	return api.WithSecrets(ctx, secrets...)
}

func secretsOf(attributes Schema, object Config) []string {
	var secrets []string
	for name, attribute := range attributes {
		if attribute.Sensitive || attribute.WriteOnly {
			secrets = append(secrets, stringsWithin(object.At(name))...)
		} else if block, ok := attribute.Elem.(*schema.Resource); ok {
			for _, item := range object.Items(name) {
				secrets = append(secrets, secretsOf(block.Schema, item)...)
			}
		}
	}
	return secrets
}

func stringsWithin(value Config) []string {
	if text := value.String(""); text != "" {
		return []string{text}
	}
	var texts []string
	for _, item := range value.Items("") {
		texts = append(texts, stringsWithin(item)...)
	}
	return texts
}

// redacted returns an error for the CLI to print, without the secrets of the context.
func redacted(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(api.Redact(ctx, err.Error()))
}
