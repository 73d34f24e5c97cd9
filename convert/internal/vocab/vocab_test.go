package vocab

import "testing"

func TestFixedWordsInEveryForm(t *testing.T) {
	for name, want := range map[string]bool{
		"creating": true, "Policies": true, "stopped": true, "denied": true, "doesn't": true, "i/o": true, "S3": true,
		"local-exec": true, "InvalidSubnetID.NotFound": true, "DescribeDBInstances": true, "RESOURCE_EXHAUSTED": true, "subnetIDs": true,
		"": false, "-": false, "marmalade": false, "role-marmalade": false, "Password1": false, "role:admin": false, "rôle": false,
	} {
		if got := HasAll(name); got != want {
			t.Errorf("HasAll(%q) = %v", name, got)
		}
	}
}
