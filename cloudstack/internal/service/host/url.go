package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// storageURL splits a URL into its scheme, user information, host with path, and query. net/url would refuse what
// CloudStack takes: a list of Ceph monitors as the host, and a key with a slash in it.
var storageURL = regexp.MustCompile(`^([A-Za-z][\w+.-]*)://(?:([^?]*)@)?([^?]+)(?:\?(.*))?$`)

// withoutCredentials returns a URL without its user information and its query, or "" for any other text.
func withoutCredentials(address string) string {
	parts := storageURL.FindStringSubmatch(address)
	if parts == nil {
		return ""
	}
	return parts[1] + "://" + parts[3]
}

// hidingCredentials returns a context whose errors and logs hide the password of a URL, even where the server quotes
// only a part of the URL.
func hidingCredentials(ctx context.Context, address string) context.Context {
	parts := storageURL.FindStringSubmatch(address)
	if parts == nil {
		return ctx
	}
	_, password, _ := strings.Cut(parts[2], ":")
	query, _ := url.ParseQuery(parts[4])
	return api.WithSecrets(ctx, password, query.Get("password"))
}

// sameLocation reports whether two URLs lead to the same storage.
func sameLocation(a, b string) bool {
	clean := func(address string) string {
		location := strings.Replace(strings.TrimRight(withoutCredentials(address), "/"), ":/", "/", 2)
		decoded, _ := url.PathUnescape(location)
		return cmp.Or(decoded, location)
	}
	return strings.EqualFold(clean(a), clean(b))
}

func storageURLProblem(address string, limit int) string {
	if address != strings.TrimSpace(address) {
		return "begins or ends with a space or a line end. Remove it, for example with trimspace()"
	}
	return tf.TextProblem(address, limit)
}

// plainURL accepts the address of a host or a cluster, which has no place for credentials.
func plainURL() schema.SchemaValidateDiagFunc {
	return tf.Check(func(address string) string {
		parsed, err := url.Parse(address)
		switch {
		case err == nil && parsed.User != nil:
			return "must not hold credentials. Put them into username and password"
		case err != nil || address != strings.TrimSpace(address):
			return "must be a URL such as http://192.0.2.10, without spaces"
		}
		return tf.TextProblem(address, tf.MaxText)
	})
}

// planURL demands the url of a new object, and replaces an object whose url changes. The server does not give the URL
// back, so adding it after an import, removing it, or moving it to url_wo only changes the state.
func planURL(d *schema.ResourceDiff) error {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	written := cmp.Or(config.String("url_wo"), config.String("url"))
	given := config.Given("url") || config.Given("url_wo")
	switch {
	case d.Id() == "" && !given:
		return errors.New("url is needed to create this resource. Only an imported one can do without it")
	case d.Id() == "":
		return nil
	case state.Given("url") && given && written != state.String("url") && d.HasChange("url"):
		return d.ForceNew("url")
	case state.Given("url_wo_version") && config.Given("url_wo_version") && d.HasChange("url_wo_version"):
		return d.ForceNew("url_wo_version")
	}
	return nil
}

// planLocation refuses a url that is written for the first time, and names other storage than the object has.
func planLocation(ctx context.Context, d *schema.ResourceDiff, location string) error {
	written := tf.ConfigOf(d).String("url")
	first := tf.Imported(ctx) || !tf.StateOf(d).Given("url")
	if d.Id() == "" || !first || written == "" || location == "" || sameLocation(written, location) {
		return nil
	}
	return fmt.Errorf("url leads to %s, but this storage is at %s. Correct url, or leave it out",
		withoutCredentials(written), location)
}
