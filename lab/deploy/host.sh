#!/bin/bash
# Installs or updates a study on Debian or Ubuntu. `jrg deploy` unpacks it beside the study, and
# runs it as root with the port of ssh. It may be run again at any point.
#
#   /opt/jrg/versions/*    jrg and its libraries; /opt/jrg/current is the one in use
#   /opt/jrg/sent          the researcher's files as they were last sent
#   /var/lib/jrg/study     the study; beside it are its backups
set -Eeuo pipefail
parcel=$(dirname "$(readlink -f "$0")") ssh_port=$1
home=/var/lib/jrg study=/var/lib/jrg/study trial=/var/lib/jrg/trial
version=/opt/jrg/versions/$(cat "$parcel/version") domain=$(cat "$parcel/domain")
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 PATH=/usr/sbin:/usr/bin:/sbin:/bin
umask 022
cd /

# Only these lines go to the researcher. The rest is shown if a step fails. A dropped line must
# not stop the script halfway through a change.
trap '' HUP PIPE
exec 3>&1 4>&2 >>"$parcel/log" 2>&1
tell() { echo "$*" >&3 || true; }
step() { tell STEP "$1"; remedy=$2; : >"$parcel/log"; }
fail() { tail -n 15 "$parcel/log" >&4 || true; tell FAILED "$1"; exit 1; }
trap 'fail "$remedy"' ERR

as_jrg() { setpriv --reuid jrg --regid jrg --init-groups --reset-env "$@"; }
people_at() { "$version/bin/python" -P -m lab.deploy.status "http://127.0.0.1:$1" "$2/secrets.json"; }

# Waits for the server on port $1, as long as the command after it succeeds.
answers() {
    local port=$1; shift
    for _ in $(seq 300); do
        curl -fs -m 10 -o /dev/null "http://127.0.0.1:$port/login" && return 0
        "$@" || return 1
        sleep 1
    done
    return 1
}

# Makes in the folder $3 the changes that lead from $1 to $2. Files made on the server stay.
apply_changes() {
    local file
    while IFS= read -rd '' file; do
        [ -e "$2/$file" ] || as_jrg rm -f "$3/$file"
    done < <(find "$1" -type f -printf '%P\0')
    while IFS= read -rd '' file; do
        cmp -s "$1/$file" "$2/$file" && [ -e "$3/$file" ] ||
            as_jrg sh -c 'umask 077; mkdir -p "${1%/*}" && cat >"$1"' - "$3/$file" <"$2/$file"
    done < <(find "$2" -type f -printf '%P\0')
}

# Writes standard input to the file $1, and says whether that changed it.
changed() { cat >"$1.new"; if cmp -s "$1.new" "$1"; then rm "$1.new"; false; else mv "$1.new" "$1"; fi; }

step "Checking the machine" "Rent one with Debian 12 or Ubuntu 24.04, or later, and 2 GB of memory."
command -v apt-get >/dev/null && test -d /run/systemd/system || fail "$remedy"
exec 5>/run/jrg-deploy.lock
flock -n 5 || fail "Another deploy is running there. Wait for it to end."
if [ -d $study ]; then
    grep -q "\"$(cat "$parcel/study")\"" /opt/jrg/deployed.json ||
        fail "It holds a study that came from another folder. Deploy from that one, or use another machine."
    tell ARRIVED
else
    [ -d "$parcel/data" ] ||
        fail "The study lives on another machine. To move it, restore its latest backup to a new folder, and deploy that."
    [ -d /opt/jrg ] || [ -z "$(ss -Hltn 'sport = :80 or sport = :443 or sport = :8000')" ] ||
        fail "Another program already serves the web there. Use a new machine, or see docs/hosting.md."
fi
mkdir -p /opt/jrg/versions /opt/jrg/sent /etc/caddy/options

step "Installing Python, Caddy and a firewall" "Check that the machine reaches the internet, and has 3 GB of disk free."
packages=(python3-venv caddy curl ufw)
if [ "$(dpkg-query -Wf '${db:Status-Abbrev}\n' "${packages[@]}" | grep -c ^ii)" != ${#packages[@]} ]; then
    # A new machine is often still updating itself.
    for _ in $(seq 30); do apt-get update -qq && break; sleep 10; done
    apt-get -o DPkg::Lock::Timeout=600 install -qq --no-install-recommends "${packages[@]}"
fi
python3 -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' ||
    fail "jrg needs Python 3.11 to 3.14, which Debian 12 and 13 and Ubuntu 24.04 have."
id jrg || useradd --system --home-dir $home --shell /usr/sbin/nologin jrg
install -d -o jrg -g jrg -m 700 $home $home/backups

step "Installing jrg" "The lines above say why. A library of the study's requirements.txt may be at fault, or the machine's Python may be too old for yours."
if [ ! -e "$version/whole" ]; then
    python3 -m venv --clear "$version"
    "$version/bin/pip" install --quiet --prefer-binary --use-pep517 --constraint "$parcel/program/pins.txt" \
        --requirement "$parcel/program/requirements.txt" "$parcel"/program/*.whl
    touch "$version/whole"
fi
"$version/bin/jrg" --version

cat >/usr/local/bin/jrg <<'END'
#!/bin/sh
# jrg under its own account, where "study" is the study.
cd /var/lib/jrg && exec setpriv --reuid jrg --regid jrg --init-groups --reset-env /opt/jrg/current/bin/jrg "$@"
END
cat >/opt/jrg/back-up <<'END'
#!/bin/sh
# Makes a backup of the kind $1, keeps the latest 14 of that kind, and prints its name.
set -eu
/usr/local/bin/jrg backup --out "/var/lib/jrg/backups/$1-$(date -u +%Y%m%d-%H%M%S).zip"
ls -r /var/lib/jrg/backups/"$1"-*.zip | tail -n +15 | xargs -r rm
END
chmod 755 /usr/local/bin/jrg /opt/jrg/back-up

step "Copying and backing up the study" "Nothing was changed. Check that the disk has room."
rm -rf $trial
as_jrg mkdir -m 700 $trial
if [ -d $study ]; then
    backup=$(/opt/jrg/back-up before-update)
    as_jrg python3 -m zipfile -e "$backup" $trial
    as_jrg rm $trial/backup.json
else
    rm -rf /opt/jrg/sent && mkdir /opt/jrg/sent
    apply_changes /opt/jrg/sent "$parcel/data" $trial
fi

step "Trying the study on a copy" "It does not start, for the reason above. What was serving still serves."
apply_changes /opt/jrg/sent "$parcel/own" $trial
setpriv --reuid jrg --regid jrg --init-groups --reset-env \
    "$version/bin/jrg" serve --study $trial --port 8001 >/dev/null 3>&- 4>&- 5>&- &
tried=$!
trap 'kill $tried || true' EXIT
answers 8001 kill -0 $tried || fail "$remedy"
kill $tried; wait $tried || true
trap - EXIT

step "Starting the study" "The lines above say why. What was serving serves again."
cat >/etc/systemd/system/jrg.service <<END
[Unit]
Description=A jrg study
After=network.target
StartLimitIntervalSec=0
[Service]
User=jrg
ExecStart=/opt/jrg/current/bin/jrg serve --study $study
Restart=always
RestartSec=3
# The password is printed there.
StandardOutput=null
LimitNOFILE=65536
NoNewPrivileges=yes
PrivateTmp=yes
ProtectSystem=strict
ProtectHome=yes
ReadWritePaths=$home
[Install]
WantedBy=multi-user.target
END
printf '%s\n' '[Service]' Type=oneshot 'ExecStart=/opt/jrg/back-up daily' >/etc/systemd/system/jrg-backup.service
printf '%s\n' '[Timer]' OnCalendar=daily Persistent=true '[Install]' WantedBy=timers.target >/etc/systemd/system/jrg-backup.timer
systemctl daemon-reload
previous=$(readlink /opt/jrg/current || echo "$version")
switch() { systemctl stop jrg; ln -sfn "$1" /opt/jrg/current; apply_changes "$2" "$3" $study; systemctl start jrg; }
if [ ! -d $study ]; then
    ln -sfn "$version" /opt/jrg/current
    cp "$parcel/deployed.json" /opt/jrg
    as_jrg mv $trial $study
    tell ARRIVED
elif [ ! -e "$parcel/now" ] && people=$(people_at 8000 $study) && [ "$people" != 0 ]; then
    rm -rf $trial
    fail "People are taking part: $people. Nothing was changed. Deploy when they are done, or add --now: their games then resume after a short break."
fi
rm -rf $trial
switch "$version" /opt/jrg/sent "$parcel/own"
if ! answers 8000 systemctl is-active --quiet jrg; then
    journalctl --unit jrg --lines 15 --output cat --no-pager
    switch "$previous" "$parcel/own" /opt/jrg/sent
    fail "$remedy"
fi
rm -rf /opt/jrg/sent && install -d -m 700 /opt/jrg/sent && cp -r "$parcel/own/." /opt/jrg/sent
cp "$parcel/deployed.json" /opt/jrg
find /opt/jrg/versions -mindepth 1 -maxdepth 1 ! -path "$version" ! -path "$previous" -exec rm -rf {} +
systemctl enable --now jrg jrg-backup.timer

step "Setting up HTTPS" "The lines above say why."
if changed /etc/caddy/Caddyfile <<END
# jrg deploy writes this file. Global options of your own go in files in /etc/caddy/options.
{
	import /etc/caddy/options/*
	admin off
	# Caddy's reports on failed requests would pair addresses with platform ids.
	log default {
		exclude http.log http.handlers http.stdlib
	}
}
$domain {
	header Strict-Transport-Security max-age=31536000
	reverse_proxy 127.0.0.1:8000 {
		lb_try_duration 30s
	}
}
END
then systemctl restart caddy
fi
systemctl enable --now caddy

step "Closing all other ports" "The lines above say why."
for port in "$ssh_port" 80 443; do ufw allow "$port/tcp"; done
# Its log would hold addresses.
ufw logging off
ufw --force enable
tell SECRETS "$(tr -d '\n' <$study/secrets.json)"
