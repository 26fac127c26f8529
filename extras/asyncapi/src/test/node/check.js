// Usage: node check.js DOCUMENT [SAMPLES]. Prints the parser's errors, and then whether each sample fits its message.
const fs = require('fs');
const { Parser } = require('@asyncapi/parser');
const Ajv = require('ajv');
const addFormats = require('ajv-formats');

async function main(documentFile, samplesFile) {
  const text = fs.readFileSync(documentFile, 'utf8');
  const { document, diagnostics } = await new Parser().parse(text);
  diagnostics.filter((found) => found.severity === 0).forEach((error) => console.log(`error: ${error.message} at ${error.path}`));
  console.log(document ? `${document.operations().length} operations` : 'no document');

  const { channels, components } = JSON.parse(text);
  const ajv = addFormats(new Ajv({ strict: false }));
  for (const { name, channel, message, body } of samplesFile ? JSON.parse(fs.readFileSync(samplesFile, 'utf8')) : []) {
    const fits = ajv.validate({ allOf: [channels[channel].messages[message].payload], components }, JSON.parse(body));
    console.log(`${name}: ${fits ? 'fits' : 'does not fit'}`);
  }
}

main(...process.argv.slice(2));
