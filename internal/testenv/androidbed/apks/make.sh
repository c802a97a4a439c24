#!/bin/sh
# Builds these APKs with Android's own tools. They hold a manifest and no code.
# Needs Debian's aapt, android-framework-res, apksigner and zipalign, and openssl.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

key() { # NAME OPTIONS...
	name=$1
	shift
	openssl req -x509 -nodes -subj /CN=tilecast-test -days 10000 "$@" -keyout "$work/$name.pem" -out "$work/$name.crt" 2>/dev/null
	openssl pkcs8 -topk8 -nocrypt -in "$work/$name.pem" -outform DER -out "$work/$name.pk8"
}
key ec -newkey ec -pkeyopt ec_paramgen_curve:prime256v1
key rsa -newkey rsa:4096

# The stand-in for adb reads assets/app, so it owes nothing to the parser under test.
build() { # FILE PACKAGE VERSION [SED-SCRIPT-FOR-THE-MANIFEST]
	mkdir -p "$work/assets"
	echo "$2 $3" >"$work/assets/app"
	echo long >"$work/assets/a-name-that-is-so-long-that-a-jar-manifest-has-to-fold-it-onto-a-second-line"
	sed "${4:-}" >"$work/AndroidManifest.xml" <<-END
		<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="$2" android:versionCode="$3">
		  <uses-sdk android:minSdkVersion="28"/>
		  <uses-permission android:name="android.permission.INTERNET"/>
		  <application android:hasCode="false">
		    <activity android:name=".Settings">
		      <intent-filter><action android:name="android.intent.action.MAIN"/></intent-filter>
		    </activity>
		    <activity android:name="org.example.emulator.Main\$Screen">
		      <intent-filter>
		        <action android:name="android.intent.action.MAIN"/>
		        <category android:name="android.intent.category.LAUNCHER"/>
		      </intent-filter>
		    </activity>
		  </application>
		</manifest>
	END
	aapt2 link -I /usr/share/android-framework-res/framework-res.apk --manifest "$work/AndroidManifest.xml" -A "$work/assets" -o "$work/built.apk"
	zipalign -f 4 "$work/built.apk" "$1.apk"
}

sign() { # FILE KEY V1 V2 V3
	apksigner sign --key "$work/$2.pk8" --cert "$work/$2.crt" --v1-signing-enabled "$3" --v2-signing-enabled "$4" \
		--v3-signing-enabled "$5" --v4-signing-enabled false "$1.apk"
}

build one org.example.one 1 && sign one ec true true true
build two org.example.two 1 && sign two rsa false true false
build three org.example.three 1 && sign three ec true false false
build one-2 org.example.one 2 && sign one-2 ec false false true
build two-2 org.example.two 2 && sign two-2 ec false true false
build unsigned org.example.one 1
build offline org.example.one 1 /INTERNET/d && sign offline ec false true false
build hidden org.example.one 1 /LAUNCHER/d && sign hidden ec false true false
build split org.example.one 1 's/package=/split="config.x86" &/' && sign split ec false true false
