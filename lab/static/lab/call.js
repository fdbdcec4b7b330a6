// Calls a waiting subject back: a sound, and a flashing title while the tab is out of sight.

export function callBack(text) {
  const sound = new AudioContext();
  const [tone, volume] = [sound.createOscillator(), sound.createGain()];
  tone.frequency.value = 660;
  volume.gain.value = 0.15;
  tone.connect(volume).connect(sound.destination);
  tone.start();
  tone.stop(sound.currentTime + 0.4);
  setTimeout(() => sound.close(), 1000);

  const title = document.title;
  const flashing = setInterval(() => {
    document.title = document.hidden && document.title !== text ? text : title;
    if (!document.hidden) clearInterval(flashing);
  }, 1000);
}
