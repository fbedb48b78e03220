package gpu

import (
	"fmt"
	"regexp"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func cardSchema() tf.Schema {
	return tf.Schema{
		"name":        requiredText("Name of the card."),
		"vendor_id":   pciCode("PCI vendor ID, such as `10de`."),
		"vendor_name": requiredText("Name of the vendor."),
		"device_id":   pciCode("PCI device ID, such as `20f1`."),
		"device_name": requiredText("The vendor's name for the model."),
	}
}

func requiredText(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)), Description: description}
}

var pciCodePattern = regexp.MustCompile(`^[0-9A-Za-z]{1,4}$`)

func pciCode(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, ForceNew: true, DiffSuppressFunc: tf.IgnoreCase, Description: description,
		ValidateDiagFunc: tf.NonZero(tf.Check(func(code string) string {
			if pciCodePattern.MatchString(code) {
				return ""
			}
			return fmt.Sprintf("must be up to four letters and digits, not %q. Write it as lspci -nn prints it, without 0x", code)
		})),
	}
}

func flattenCard(card *cloudstack.GpuCard) tf.Values {
	return tf.Values{
		"id": card.Id, "name": card.Name,
		"vendor_id": card.Vendorid, "vendor_name": card.Vendorname, "device_id": card.Deviceid, "device_name": card.Devicename,
	}
}
