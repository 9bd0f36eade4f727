#pragma once
once;
