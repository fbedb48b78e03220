package host

import (
	"testing"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

func TestCredentialsAreTakenOutOfURLs(t *testing.T) {
	for address, clean := range map[string]string{ //nolint:gosec // Made-up secrets.
		"nfs://192.0.2.6/export":                                "nfs://192.0.2.6/export",
		"rbd://cloud:top/secret==@mon1,mon2:6789/pool":          "rbd://mon1,mon2:6789/pool",
		"cifs://192.0.2.6/share?user=a&password=top%2Fsecret==": "cifs://192.0.2.6/share",
		"cifs://192.0.2.6/share?user=a@b&password=top/secret==": "cifs://192.0.2.6/share",
	} {
		assert.Equal(t, clean, withoutCredentials(address))
		hidden := api.Redact(hidingCredentials(t.Context(), address), "refused top/secret==")
		assert.Equal(t, address != clean, hidden == "refused [redacted]", address)
	}
}

func TestSameLocation(t *testing.T) {
	assert.True(t, sameLocation("NFS://Filer:/export/a%20b/", "nfs://filer/export/a b"))
	assert.False(t, sameLocation("nfs://filer/export/a", "nfs://filer/export/b"))
	assert.False(t, sameLocation("nfs://filer/export/a", "nfs://filer/export/A"))
	assert.False(t, sameLocation("", ""))
}

func TestAHostIsRecognisedByItsURL(t *testing.T) {
	host := &cloudstack.Host{Name: "gpu1.example.com", Ipaddress: "192.0.2.1"}
	for address, names := range map[string]bool{
		"http://192.0.2.1": true, "http://GPU1": true, "http://gpu1.example.com:22": true,
		"http://192.0.2.10": false, "http://gpu10": false, "http://gpu1.example.org": false,
	} {
		assert.Equal(t, names, isAt(host, address), address)
	}
}
