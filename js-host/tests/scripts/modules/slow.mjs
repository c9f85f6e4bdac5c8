await new Promise((resolve) => setTimeout(resolve, 1)); console.log("slow runs"); export const slow = true;
