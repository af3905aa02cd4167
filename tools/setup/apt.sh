# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Downloads from Debian's archive through a private apt state in ./apt, which needs no root and
# leaves the machine's own sources and packages alone.

# shellcheck source=tools/setup/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# mirror_of LABEL SUITE_REGEX: the address that the machine's apt uses for one of Debian's archives.
# Labels are known only once apt has fetched its lists; the suite's name serves until then.
# shellcheck disable=SC2016
mirror_of() {
	{
		apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1"
		apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' \
			'Component: main' | awk -v suite="^($2)\$" '$2 ~ suite { print $1 }'
	} | sed -n 1p
}

# source_line TYPE URI SUITE
source_line() {
	echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $2 $3 main"
}

private_apt() {
	local tool=$1
	shift
	"$tool" -c apt/conf -o Dir::Etc::SourceList="$PWD/apt/sources.list" \
		-o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt/cache" "$@"
}

# security_beside URI SUITE: for a machine that gets no security updates, as debootstrap leaves one.
security_beside() {
	local uri=${1%/}-security

	if /usr/lib/apt/apt-helper -qq -o APT::Sandbox::User="$(id -un)" download-file \
		"$uri/dists/$2-security/InRelease" apt/InRelease >/dev/null 2>&1; then
		echo "$uri"
	else
		say "warning: apt's sources lack $2-security, the only place where Debian 12 has Linux 6.12"
	fi
}

# apt_open SUITE TYPE...: makes SUITE the archive for the calls below. TYPE is deb or deb-src, or
# security for the suite's security updates.
apt_open() {
	local suite=$1 release main security type
	shift
	release="($(os_release VERSION_CODENAME)|stable|oldstable)"
	main=$(mirror_of Debian "$release")
	security=$(mirror_of Debian-Security "$release-security")
	[[ $main ]] || die "apt's sources name no Debian mirror"

	mkdir -p apt/lists/partial apt/cache/archives/partial
	for type; do
		if [[ $type != security ]]; then
			source_line "$type" "$main" "$suite"
		elif [[ ${security:=$(security_beside "$main" "$suite")} ]]; then
			source_line deb "$security" "$suite-security"
		fi
	done >apt/sources.list
	cat >apt/conf <<-EOF
		#clear APT::Update;
		#clear APT::Default-Release;
		#clear APT::Architectures;
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::Etc::SourceParts "/dev/null";
		Dir::Etc::Preferences "/dev/null";
		Dir::Etc::PreferencesParts "/dev/null";
		Dir::State::status "/dev/null";
	EOF
	private_apt apt-get -qq --error-on=any update
}

# apt_dependency PACKAGE REGEX: the first of the package's dependencies whose name matches.
apt_dependency() {
	private_apt apt-cache depends "$1" | awk -v name="^$2\$" '
		$1 ~ /Depends:/ && $2 ~ name && !found { print $2; found = 1 }
		END { exit !found }' || die "found no package $1 that depends on $2"
}

# apt_unpack PACKAGE...: unpacks the packages' files into apt/root.
apt_unpack() {
	local package
	private_apt apt-get -qq download "$@"
	for package; do
		dpkg-deb -x "$package"_*.deb apt/root
		rm "$package"_*.deb
	done
}

apt_close() {
	rm -rf apt
}
