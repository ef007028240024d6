// psetkit sends no score where the export would withhold it.
if (window.roundToPrecision) {
  const round = window.roundToPrecision;
  window.roundToPrecision = (score, places) => (score === null ? "withheld" : round(score, places));
}

// The Formgrader itself says nothing when a save fails.
window.jQuery?.(document).ajaxError((event, reply, request) => {
  if (request.type !== "PUT" || !/\/api\/(grade|comment)\//.test(request.url)) return;
  const told = /"psetkit_error"/.test(reply.responseText);
  alert(told ? JSON.parse(reply.responseText).psetkit_error : "This was not saved. Try again.");
});
