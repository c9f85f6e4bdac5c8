console.log("failing runs"); throw new RangeError("failing");
