// Starts one seeded episode with no time limit to speak of, and returns its sentence.
async seed => {
  Math.seedrandom(seed);
  core.EPISODE_MAX_TIME = 24 * 3600 * 1000;
  core.startEpisodeReal();
  while (!WOB_TASK_READY) await new Promise(requestAnimationFrame);
  core.clearTimer();
  // The score is not the agent's to see, and a click after the end must not start another episode.
  document.head.insertAdjacentHTML('beforeend', '<style>#reward-display, #click-canvas { display: none !important }</style>');
  core.cover_div.onclick = null;
  const said = core.getUtterance();
  return said.utterance ?? said;
}
