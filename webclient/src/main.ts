document.body.append("tilecast");
