package tf

import "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

// KeepUnwritten plans no change for computed lists, sets and maps that neither the state nor the configuration has. The
// official provider's state lacks them until the first refresh, and the SDK would plan an update to find them out.
func KeepUnwritten(d *schema.ResourceDiff, keys ...string) error {
	for _, key := range keys {
		if d.Id() == "" || StateOf(d).Has(key) || ConfigOf(d).Has(key) {
			continue
		}
		if err := d.Clear(key); err != nil {
			return err
		}
	}
	return nil
}
