package android

import (
	"fmt"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/internal/testenv/androidbed"
)

func TestPackagesAreChecked(t *testing.T) {
	many := map[string][]byte{}
	for n := range MaxCopies + 1 {
		many[fmt.Sprint(n)] = nil
	}
	for _, c := range []struct {
		apks       map[string][]byte
		parameters Parameters
		want       string
	}{
		{nil, Parameters{}, "from 1 to 32 APKs, not 0"},
		{many, Parameters{}, "from 1 to 32 APKs, not 33"},
		{apks("two", "unsigned"), Parameters{}, "unsigned.apk: it is not signed"},
		{map[string][]byte{"a.apk": androidbed.APK("one")[:5000]}, Parameters{}, "a.apk: it is damaged"},
		{apks("one", "two", "one-2"), Parameters{}, "one-2.apk and one.apk are both the app org.example.one"},
		{apks("offline"), Parameters{}, "lacks the permission android.permission.INTERNET"},
		{apks("split"), Parameters{}, "only a part of an app"},
		{apks("hidden"), Parameters{}, "no launcher activity"},
		{apks("one"), Parameters{Activity: ".Typo"}, `one.apk: it has no activity "org.example.one.Typo"`},
		{apks("one"), Parameters{RemoveApps: []string{"com.android.shell"}}, "cannot do without com.android.shell"},
		{apks("one"), Parameters{RemoveApps: []string{one}}, "is the game itself"},
		{apks("one"), Parameters{RemoveApps: []string{"a.b; c"}}, "is not a package name"},
		{apks("one"), Parameters{RemoveApps: []string{"-k"}}, "is not a package name"},
		{apks("one"), Parameters{RemoveApps: []string{"a.b\n"}}, "is not a package name"},
	} {
		_, err := NewApp(c.apks, c.parameters)
		testenv.WantError(t, err, c.want)
	}
}

func TestTheActivityMayBeWrittenAsInAManifest(t *testing.T) {
	for _, written := range []string{"Settings", ".Settings", "org.example.one.Settings"} {
		app, err := NewApp(apks("hidden"), Parameters{Activity: written})
		if err != nil || app.copies[0].activity != "org.example.one.Settings" {
			t.Errorf("%s: %v", written, err)
		}
	}
}
