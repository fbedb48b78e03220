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

// credentialsOf returns all that [withoutCredentials] removes.
func credentialsOf(address string) string {
	parts := storageURL.FindStringSubmatch(address)
	if parts == nil {
		return ""
	}
	return parts[2] + parts[4]
}

// splitLocation returns the scheme, the server and the path of a URL, each in one spelling.
func splitLocation(address string) (scheme, server, path string) {
	scheme, rest, _ := strings.Cut(withoutCredentials(address), "://")
	server, path, _ = strings.Cut(rest, "/")
	decoded, _ := url.PathUnescape(path)
	return strings.ToLower(scheme), strings.ToLower(strings.TrimSuffix(server, ":")),
		strings.Trim(cmp.Or(decoded, path), "/")
}

// sameLocation reports whether two URLs lead to the same storage or host.
func sameLocation(a, b string) bool {
	schemeA, serverA, pathA := splitLocation(a)
	schemeB, serverB, pathB := splitLocation(b)
	return schemeA != "" && schemeA == schemeB && serverA == serverB && pathA == pathB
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

func requireURL(config tf.Config) error {
	if config.Given("url") || config.Given("url_wo") {
		return nil
	}
	return errors.New("url is needed to create this resource. Only an imported one can do without it")
}

func writtenURL(config tf.Config) string {
	return cmp.Or(config.String("url_wo"), config.String("url"))
}

// changedURL returns the argument that brings another URL than the state had, or "". The server does not give the URL
// back, so adding it after an import, removing it, or moving it to url_wo only changes the state.
func changedURL(d *schema.ResourceDiff) string {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	switch {
	case state.Given("url") && requireURL(config) == nil && writtenURL(config) != state.String("url") &&
		d.HasChange("url"):
		return "url"
	case state.Given("url_wo_version") && config.Given("url_wo_version") && d.HasChange("url_wo_version"):
		return "url_wo_version"
	}
	return ""
}

// planStorageURL replaces a pool or a store only if its URL leads to other storage. isHere tells that where the state
// has no URL.
func planStorageURL(d *schema.ResourceDiff, isHere func(address string) bool) error {
	argument, written, old := changedURL(d), writtenURL(tf.ConfigOf(d)), tf.StateOf(d).String("url")
	switch {
	case argument == "":
		return nil
	case !sameLocation(written, old) && !isHere(written), tf.Changing(d, "zone_id", "storage_provider"):
		return d.ForceNew(argument)
	case credentialsOf(written) != credentialsOf(old):
		return fmt.Errorf("%s: CloudStack cannot change the credentials of the storage at %s. Undo the change. If "+
			"CloudStack has the new ones already, apply once without the URL, and then write it again. To delete the "+
			"storage and add it again, taint it", argument, withoutCredentials(written))
	}
	return nil
}

// planLocation refuses a URL that is written for the first time, and names other storage than the object has.
func planLocation(ctx context.Context, d *schema.ResourceDiff, location string) error {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	written := writtenURL(config)
	first := tf.Imported(ctx) || !state.Given("url") && (config.Given("url") || tf.Changing(d, "url_wo_version"))
	if !first || changedURL(d) != "" || written == "" || location == "" || sameLocation(written, location) {
		return nil
	}
	return fmt.Errorf("url leads to %s, but this storage is at %s. Correct url, or leave it out",
		withoutCredentials(written), location)
}
